// A correction with the built-in atmosphere, whose job has a pass of every kind.

#include <algorithm>
#include <bit>
#include <cmath>

#include "reflectance/reference.hpp"

namespace {

using test::Grid;

struct HillyScene {
  static constexpr int samples = 12;
  static constexpr int lines = 9;
  Grid<double> wavelengths{{60}};
  Grid<float> elevation{{samples, lines}};
  Grid<float> obs{{samples, 5, lines}};
  Grid<float> radiance{{samples, 60, lines}};
  cubekiln::Context context{{test::on_gpu() ? "device=cuda" : "device=cpu"}};
  cubekiln::Options options{"layout=bil", "date=2020-06-01", "fwhm=15", "aerosol=auto"};

  HillyScene() {
    for (int band = 0; band < 60; ++band) wavelengths(band) = 420 + 15 * band;
    for (int line = 0; line < lines; ++line) {
      for (int sample = 0; sample < samples; ++sample) {
        elevation(sample, line) = static_cast<float>(100 * line + sample);
        for (int band = 0; const float value : {4000.0F, 90.0F, 5.0F, 180.0F, 35.0F})
          obs(sample, band++, line) = value;
      }
    }
    Grid<float> surface(radiance.shape, 0.3F);
    context.run("simulate", with({{"reflectance", surface}, {"radiance", radiance}}),
                {"layout=bil", "date=2020-06-01", "fwhm=15", "vapor=1.5"});
  }

  [[nodiscard]] cubekiln::Arguments with(cubekiln::Arguments arguments) const {
    arguments.emplace_back("wavelengths", wavelengths);
    arguments.emplace_back("elevation", elevation);
    arguments.emplace_back("obs", obs);
    return arguments;
  }

  Grid<float> corrected() {
    Grid<float> reflectance(radiance.shape);
    context.run("correct", with({{"radiance", radiance}, {"reflectance", reflectance}}), options);
    return reflectance;
  }

  ckn_job* open_windows() {
    std::vector<ckn_argument> arguments;
    const cubekiln::Arguments inputs = with({{"radiance", radiance}});
    for (const cubekiln::Argument& argument : inputs) argument.add_to(arguments);
    const std::array<const char*, 5> words{"layout=bil", "date=2020-06-01", "fwhm=15",
                                           "aerosol=auto"};
    ckn_job* job = nullptr;
    cubekiln::check(ckn_job_open(context.get(), "correct", arguments.data(),
                                 static_cast<int>(arguments.size()), words.data(), &job));
    return job;
  }
};

}  // namespace

TEST_CASE_FIXTURE(HillyScene, "describing the outputs reads no pixel and computes no atmosphere") {
  std::ranges::fill(obs.values, NAN);
  std::ranges::fill(elevation.values, NAN);
  const ckn_array state =
      context.output_layout("correct", "state", with({{"radiance", radiance}}), options);
  CHECK(cubekiln::shape_of(state) == cubekiln::Shape{samples, lines, 4});
  test::check_refused(CKN_BAD_DATA, {"obs: found no valid pixel"}, [&] { corrected(); });
}

TEST_CASE_FIXTURE(HillyScene, "every pass reports progress, and can be cancelled") {
  std::vector<double> fractions;
  context.on_progress([&](double fraction) {
    fractions.push_back(fraction);
    return true;
  });
  const Grid<float> whole = corrected();
  CHECK(whole(3, 30, 8) == doctest::Approx(0.3).epsilon(0.002));
  CHECK(std::ranges::adjacent_find(fractions, std::greater_equal()) == fractions.end());
  CHECK(fractions.size() > 8);
  CHECK(fractions.back() == 1);

  for (const double last : fractions) {
    context.on_progress([&](double fraction) { return fraction < last; });
    test::check_refused(CKN_CANCELLED, {"correct was cancelled"}, [&] { corrected(); });
  }
}

TEST_CASE_FIXTURE(HillyScene, "a window is right after a cancel in each of the earlier passes") {
  const Grid<float> whole = corrected();
  double furthest = 0;
  context.on_progress([&](double fraction) {
    return fraction <= std::exchange(furthest, std::max(furthest, fraction));
  });
  ckn_job* job = open_windows();

  Grid<float> window({1, 1, 60});
  const ckn_array array = window;
  int cancels = 0;
  while (ckn_job_read(job, "reflectance", 7, 5, 0, &array) == CKN_CANCELLED) ++cancels;
  ckn_job_close(job);
  CHECK(cancels > 8);
  for (int band = 0; band < 60; ++band)
    CHECK(std::bit_cast<int>(window(0, 0, band)) == std::bit_cast<int>(whole(7, band, 5)));
}

TEST_CASE_FIXTURE(HillyScene, "an implausible scene is refused for every window") {
  for (float& value : radiance.values) value *= 10;
  ckn_job* job = open_windows();
  Grid<float> window({1, 1, 60});
  const ckn_array array = window;
  for (int line = 0; line < 3; ++line) {
    CHECK(ckn_job_read(job, "reflectance", 7, line, 0, &array) == CKN_BAD_DATA);
    CHECK(std::string_view(ckn_last_error()).find("implausibly high") != std::string_view::npos);
  }
  ckn_job_close(job);
}
