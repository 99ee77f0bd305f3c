// The kernels work on runs of pixels and of bands. Nothing may depend on where those begin or end.

#include <algorithm>
#include <cstdint>
#include <numbers>
#include <numeric>

#include "reflectance/reference.hpp"

namespace {

using cubekiln::Options;
using test::CubeOrder;
using test::Grid;
using test::largest_difference;
using test::ToyScene;
using test::ToySky;

constexpr std::int64_t state_bands = 4;

std::int64_t up_to(std::int64_t most, std::mt19937& random) {
  return std::uniform_int_distribution<std::int64_t>(1, most)(random);
}

/// The samples of a BSQ cube from `first` on, in another order.
template <class T>
Grid<T> part_of(const Grid<T>& bsq, std::int64_t first, const CubeOrder& order) {
  const std::int64_t samples = bsq.extent(0) - first;
  Grid<T> part = order.cube<T>(samples, bsq.extent(1), bsq.extent(2));
  for (std::int64_t band = 0; band < bsq.extent(2); ++band) {
    for (std::int64_t line = 0; line < bsq.extent(1); ++line) {
      for (std::int64_t sample = 0; sample < samples; ++sample)
        order.at(part, sample, line, band) = bsq(first + sample, line, band);
    }
  }
  return part;
}

struct Corrected {
  Grid<float> reflectance;
  Grid<float> state;
};

/// Leaves nothing to be estimated from the scene as a whole.
Corrected correct(const cubekiln::Arguments& inputs, const CubeOrder& order, Options options) {
  options.insert(options.end(),
                 {order.option, "keep-bad-bands", "allow-implausible", "fallback-vapor=2"});
  Grid<float> state(
      cubekiln::shape_of(test::context().output_layout("correct", "state", inputs, options)), -1);
  cubekiln::Arguments arguments = inputs;
  arguments.emplace_back("state", state);
  return {test::result_of<float>("correct", "reflectance", arguments, options), std::move(state)};
}

void check_is_part_of(const Corrected& part, const Corrected& whole, std::int64_t first,
                      const CubeOrder& order) {
  INFO(order.option, " from sample ", first);
  REQUIRE(part.state.extent(2) == state_bands);
  CHECK(largest_difference(part.state.values, part_of(whole.state, first, test::bsq).values) == 0);
  CHECK(largest_difference(part.reflectance.values,
                           part_of(whole.reflectance, first, order).values) == 0);
}

/// Makes some pixels dark, rough, fill or saturated, and takes a band from some.
template <class T>
void spoil(Grid<T>& bsq, T no_data, T saturated, std::mt19937& random) {
  const std::int64_t pixels = bsq.extent(0) * bsq.extent(1);
  for (std::int64_t pixel = 0; pixel < pixels; ++pixel) {
    const std::int64_t fault = up_to(12, random);
    const std::int64_t chosen = up_to(bsq.extent(2), random) - 1;
    for (std::int64_t band = 0; band < bsq.extent(2); ++band) {
      T& value = bsq(pixel + band * pixels);
      if (fault == 1) value /= 50;
      if (fault == 2 && band % 2 == 0) value /= 2;
      if (fault == 3) value = 0;
      if (fault == 4 && band == chosen) value = saturated;
      if (fault == 5 && band == chosen) value = no_data;
    }
  }
}

ToySky random_sky(std::mt19937& random) {
  return ToySky(1260 + static_cast<double>(up_to(80, random)),
                static_cast<double>(up_to(6, random) * up_to(5, random) + 2));
}

}  // namespace

TEST_CASE("scenes of random shapes give back their ground and their vapor") {
  std::mt19937 random(11);
  for (int trial = 0; trial < 12; ++trial) {
    const ToySky sky = random_sky(random);
    const std::int64_t samples = trial == 0 ? 2149 : up_to(trial % 2 == 0 ? 33 : 140, random);
    for (const CubeOrder* order : {&test::bil, &test::bip, &test::bsq}) {
      INFO(order->option, " ", samples, " x ", sky.bands());
      const ToyScene scene(sky, *order, samples, 2);
      const Corrected found = correct(sky.with({"radiance", scene.radiance}), *order, {});
      CHECK(largest_difference(found.state.values, scene.vapor.values) < 1e-3);
      CHECK(largest_difference(found.reflectance.values, scene.ground.values) < 2e-3);
    }
  }
}

TEST_CASE_TEMPLATE("a pixel's result does not depend on its place, neighbours or interleave", T,
                   float, double, std::int16_t, std::uint16_t) {
  std::mt19937 random(12);
  for (int trial = 0; trial < 8; ++trial) {
    const ToySky sky = random_sky(random);
    const ToyScene scene(sky, test::bsq, 1 + up_to(110, random), 1 + up_to(2, random));
    Grid<T> counts(scene.radiance.shape);
    std::ranges::transform(scene.radiance.values, counts.values.begin(),
                           [](float radiance) { return static_cast<T>(200 * radiance); });
    spoil<T>(counts, 32000, 30000, random);
    const Options options{"scale=0.005", "no-data=32000", "saturation=140",
                          trial % 2 == 0 ? "output-type=int16" : "output-type=float32",
                          trial % 3 == 0 ? "vapor-method=band-ratio" : "vapor-method=three-phase"};
    const Corrected whole = correct(sky.with({"radiance", counts}), test::bsq, options);
    for (const CubeOrder* order : {&test::bil, &test::bip, &test::bsq}) {
      const std::int64_t first = up_to(counts.extent(0) - 1, random);
      const Grid<T> part = part_of(counts, first, *order);
      check_is_part_of(correct(sky.with({"radiance", part}), *order, options), whole, first,
                       *order);
    }
  }
}

TEST_CASE("an output with gaps, at any address, is written and nothing else is") {
  std::mt19937 random(14);
  for (int trial = 0; trial < 6; ++trial) {
    const ToySky sky = random_sky(random);
    for (const CubeOrder* order : {&test::bil, &test::bip, &test::bsq}) {
      const ToyScene scene(sky, *order, up_to(100, random), 2);
      const Options options{order->option, "keep-bad-bands"};
      cubekiln::Arguments arguments = sky.with({"radiance", scene.radiance});
      const auto expected = test::result_of<float>("correct", "reflectance", arguments, options);
      const std::int64_t pitch = expected.extent(0) + up_to(20, random);
      const cubekiln::Array memory = test::copied_to_back_end(
          Grid<float>({pitch, expected.extent(1), expected.extent(2) + 1}, -7));
      ckn_array out = memory;
      out.data = static_cast<float*>(out.data) + up_to(16, random);
      std::ranges::copy(expected.shape, out.shape);
      std::ranges::copy(std::array<std::int64_t, 3>{1, pitch, pitch * expected.extent(1)},
                        out.stride);
      arguments.emplace_back("reflectance", out);
      test::context().run("correct", arguments, options);
      CHECK(test::context().fetch<float>(out) == expected.values);
      const std::vector<float> all = test::context().fetch<float>(memory);
      CHECK(std::ranges::count(all, -7) == std::ssize(all) - std::ssize(expected.values));
    }
  }
}

TEST_CASE("pixels of random heights give back their ground, the same in every interleave") {
  std::mt19937 random(13);
  const ToySky sky(1300, 20);
  const ToyScene scene(sky, test::bsq, 75, 2);
  const Grid<double> widths({sky.bands()}, 20);
  Grid<float> heights({75, 2});
  test::fill_uniform(heights, random, 200, 900);
  const Options geometry{"sun-zenith=35", "date=2024-06-21", "sensor-km=20"};
  const auto with = [&](cubekiln::Argument cube) {
    return cubekiln::Arguments{std::move(cube),
                               {"elevation", heights},
                               {"wavelengths", sky.wavelengths},
                               {"fwhm", widths}};
  };
  cubekiln::Arguments surface = with({"reflectance", scene.ground});
  surface.emplace_back("vapor-map", scene.vapor);
  Options in_bsq = geometry;
  in_bsq.push_back(test::bsq.option);
  const Grid<float> radiance = test::result_of<float>("simulate", "radiance", surface, in_bsq);
  const Corrected whole = correct(with({"radiance", radiance}), test::bsq, geometry);
  CHECK(largest_difference(whole.reflectance.values, scene.ground.values) < 2e-3);
  for (const CubeOrder* order : {&test::bil, &test::bip}) {
    const Grid<float> cube = part_of(radiance, 0, *order);
    check_is_part_of(correct(with({"radiance", cube}), *order, geometry), whole, 0, *order);
  }
}

TEST_CASE("a lookup between arrays blanks the pixels that are fill, and no others") {
  std::mt19937 random(17);
  for (const CubeOrder* order : {&test::bil, &test::bip, &test::bsq}) {
    const ToySky sky = random_sky(random);
    const ToyScene scene(sky, *order, 40 + up_to(200, random), 2);
    const auto lookup = [&](const Grid<float>& radiance) {
      const cubekiln::Array in = test::copied_to_back_end(radiance);
      return test::result_of<float>(
          "lookup", "reflectance", {{"radiance", in}, {"wavelengths", sky.wavelengths}},
          {order->option, "fwhm=20", "sun-zenith=35", "date=2024-06-21", "sensor-km=20",
           "ground-km=0", "levels=11", "keep-bad-bands", "allow-implausible"});
    };
    Grid<float> spoilt = scene.radiance;
    for (int band = 0; band < sky.bands(); ++band) {
      order->at(spoilt, 3, 0, band) = 0;
      order->at(spoilt, 37, 1, band) = -50;
    }
    const Grid<float> clean = lookup(scene.radiance);
    const Grid<float> found = lookup(spoilt);
    std::int64_t blanked = 0;
    std::int64_t changed = 0;
    for (std::size_t at = 0; at < found.values.size(); ++at)
      (std::isnan(found(at)) ? blanked : changed) += found(at) != clean(at) ? 1 : 0;
    CHECK(blanked == 2 * 11 * sky.bands());
    CHECK(changed == 0);
  }
}

TEST_CASE("a DEM's range, mean and gaps are found wherever it lies") {
  std::mt19937 random(15);
  const ToySky sky(1300, 100);
  for (const std::int64_t lines : {1, 37, 2200}) {
    const Grid<float> ground({1 + up_to(150, random), lines, sky.bands()}, 0.3F);
    Grid<float> heights({ground.extent(0), lines});
    test::fill_uniform(heights, random, -100, 700);
    const std::vector<float> valid(heights.values.begin() + 1, heights.values.end());
    heights(0) = -9999;
    const auto simulate = [&](const ckn_array& elevation) {
      return test::result_of<float>(
          "simulate", "radiance",
          {{"reflectance", ground}, {"elevation", elevation}, {"wavelengths", sky.wavelengths}},
          {"layout=bsq", "fwhm=20", "vapor=1", "sun-zenith=35", "date=2024-06-21", "sensor-km=20"});
    };
    const Grid<float> expected = simulate(heights);
    const std::string report =
        test::context().report("ground_km") + test::context().report("ground_range_km");
    CHECK(simulate(test::copied_to_back_end(heights)).values == expected.values);
    CHECK(test::context().report("ground_km") + test::context().report("ground_range_km") ==
          report);
    CHECK(std::stod(test::context().report("ground_km")) * 1000 ==
          doctest::Approx(std::accumulate(valid.begin(), valid.end(), 0.0) / std::ssize(valid)));
    CHECK(std::stod(test::context().report("ground_range_km")) * 1000 ==
          doctest::Approx(std::ranges::min(valid)));
    CHECK(test::context().report("warnings").find("1 heights are not between") !=
          std::string::npos);
  }
}

TEST_CASE("noise is Box and Muller's from SplitMix64, in every interleave and window") {
  const auto mixed = [](std::uint64_t bits) {
    bits += 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
  };
  std::mt19937 random(16);
  for (int trial = 0; trial < 4; ++trial) {
    const ToySky sky = random_sky(random);
    const Grid<float> ground({2 + up_to(150, random), 3, sky.bands()}, 0.3F);
    const auto simulate = [&](const CubeOrder& order, Options options) {
      const Grid<float> cube = part_of(ground, 0, order);
      options.insert(options.end(), {order.option, "vapor=2", "seed=7"});
      return test::result_of<float>("simulate", "radiance", sky.with({"reflectance", cube}),
                                    options);
    };
    const Grid<float> clean = simulate(test::bsq, {});
    const Grid<float> noisy = simulate(test::bsq, {"snr=1"});
    double worst = 0;
    for (std::int64_t at = 0; at < std::ssize(clean.values); ++at) {
      const std::int64_t row = at / ground.extent(0);
      const std::uint64_t bits =
          mixed(mixed(mixed(7) + row % 3) + at % ground.extent(0) * sky.bands() + row / 3);
      const double normal =
          std::sqrt(-2 * std::log(static_cast<double>((bits >> 40) + 1) * 0x1p-24)) *
          std::cos(static_cast<double>(bits & 0xffffff) * 0x1p-23 * std::numbers::pi);
      worst = std::max(worst, std::abs(noisy(at) / clean(at) - 1 - normal));
    }
    CHECK(worst < 1e-4);
    const std::string window = "samples=2:" + std::to_string(ground.extent(0) - 1);
    for (const CubeOrder* order : {&test::bil, &test::bip})
      CHECK(simulate(*order, {"snr=1", window}).values == part_of(noisy, 2, *order).values);
  }
}

TEST_CASE("int16 output is the nearest number within its range, and never no-data by chance") {
  const ToySky sky(700, 100);
  Grid<float> radiance({4001, sky.bands(), 1});
  for (int sample = 0; sample < 4001; ++sample) {
    for (int band = 0; band < sky.bands(); ++band) {
      const double ground = band == 0 ? -1 + 1e-6 * (sample - 2000) : 2e-3 * (sample - 2000);
      radiance(sample, band) = static_cast<float>(sky.radiance(ground, band, 2));
    }
  }
  const auto run = [&](const char* type) {
    return test::result_of<float>(
        "correct", "reflectance", sky.with({"radiance", radiance}),
        {"layout=bil", "vapor=2", "keep-bad-bands", "allow-implausible", type});
  };
  Grid<float> expected = run("output-type=float32");
  for (float& value : expected.values) {
    value = std::clamp(std::round(value * 10000), -32768.0F, 32767.0F);
    if (value == -9999) value = -9998;
  }
  CHECK(largest_difference(run("output-type=int16").values, expected.values) == 0);
}
