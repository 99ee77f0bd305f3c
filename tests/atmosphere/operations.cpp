// make-atmosphere, through the C API.

#include <cmath>
#include <map>

#include "support/harness.hpp"

namespace {

using test::Grid;

Grid<double> list_of(std::vector<double> values) {
  Grid<double> grid({std::ssize(values)});
  grid.values = std::move(values);
  return grid;
}

const Grid<double> centres = list_of({450, 762, 940, 2200});
const Grid<double> widths = list_of({10, 10, 10, 10});

/// A usual scene, with some options replaced or added.
cubekiln::Options scene_with(std::map<std::string, std::string> options = {}) {
  options.insert(
      {{"sun-zenith", "40"}, {"date", "2021-04-04"}, {"ground-km", "0.5"}, {"sensor-km", "6"}});
  cubekiln::Options list;
  for (const auto& [name, value] : options) {
    if (!value.empty()) list.push_back(std::string(name).append("=").append(value));
  }
  return list;
}

Grid<float> atmosphere_for(const cubekiln::Options& options,
                           const cubekiln::Arguments& sensor = {{"wavelengths", centres},
                                                                {"fwhm", widths}}) {
  return test::result_of<float>("make-atmosphere", "atmosphere", sensor, options);
}

bool was_told(const std::string& phrase) {
  return test::context().report().find(phrase) != std::string::npos;
}

}  // namespace

TEST_CASE("one band width gives the atmosphere of that width repeated") {
  const auto with_widths = [](const char* fwhm) {
    return atmosphere_for(scene_with({{"fwhm", fwhm}}), {{"wavelengths", centres}}).values;
  };
  CHECK(with_widths("12") == with_widths("12,12,12,12"));
  CHECK(with_widths("12") != with_widths("6"));
}

TEST_CASE("make-atmosphere gives B[4, band, vapor] and its levels") {
  Grid<float> terms({4, 4, 100}, NAN);
  Grid<double> vapor({100});
  test::context().run(
      "make-atmosphere",
      {{"wavelengths", centres}, {"fwhm", widths}, {"atmosphere", terms}, {"vapor-levels", vapor}},
      scene_with());
  CHECK(vapor(0) == doctest::Approx(0.04));
  CHECK(vapor(99) == doctest::Approx(6.76));
  CHECK(terms(0, 2, 50) == 0);
  CHECK(terms(1, 0, 50) > 100 * terms(1, 3, 50));
  CHECK(terms(2, 2, 99) < terms(2, 2, 0) / 4);
  // At 2200 nm dry air is nearly clear, and the sun gives 8.2 µW/cm²/nm.
  CHECK(terms(2, 3, 0) == doctest::Approx(8.2 * std::cos(0.698) / 3.1416).epsilon(0.05));
}

TEST_CASE("the sun's distance follows the date") {
  const float january = atmosphere_for(scene_with({{"date", "2021-01-03"}}))(2, 0, 0);
  const float july = atmosphere_for(scene_with({{"date", "2021-07-05"}}))(2, 0, 0);
  CHECK(january / july == doctest::Approx(std::pow(1.0167 / 0.9833, 2)).epsilon(2e-4));
  test::check_refused(CKN_BAD_USAGE, {"--date"},
                      [] { atmosphere_for(scene_with({{"date", ""}})); });
}

TEST_CASE("haze is brighter with the sun behind the sensor") {
  const auto path = [](const char* sun, const char* view) {
    return atmosphere_for(
        scene_with({{"view-zenith", "35"}, {"sun-azimuth", sun}, {"view-azimuth", view}}))(1, 0, 0);
  };
  CHECK(path("355", "5") > 1.4 * path("355", "175"));
  CHECK(path("355", "5") ==
        atmosphere_for(scene_with({{"view-zenith", "35"}, {"relative-azimuth", "-10"}}))(1, 0, 0));
}

TEST_CASE("tabulated Gaussians equal Gaussian bands") {
  Grid<double> responses({5, 4000});
  for (int row = 0; row < 4000; ++row) {
    responses(0, row) = 400 + row / 2.0;
    for (int band = 0; band < 4; ++band) {
      responses(1 + band, row) =
          7 * std::exp2(-std::pow((responses(0, row) - centres(band)) / 5, 2));
    }
  }
  const auto expected = atmosphere_for(scene_with());
  const auto got =
      atmosphere_for(scene_with(), {{"wavelengths", centres}, {"responses", responses}});
  for (std::size_t at = 0; at < got.values.size(); ++at) {
    REQUIRE(std::abs(got.values[at] - expected.values[at]) <= 0.002 * expected.values[at]);
  }
  const auto refused = [&](const char* phrase, const Grid<double>& wavelengths) {
    test::check_refused(CKN_BAD_DATA, {"responses", phrase}, [&] {
      atmosphere_for(scene_with(), {{"wavelengths", wavelengths}, {"responses", responses}});
    });
  };
  refused("expected 2", list_of({450, 762}));
  responses(2, 9) = NAN;
  refused("band 1", centres);
  responses(0, 7) = 300;
  refused("rising", centres);
}

TEST_CASE("a missing FWHM is the spacing, whatever gaps the bands have") {
  const auto gapped = list_of({900, 910, 920, 930, 1100, 1110, 1120, 1130});
  const auto expected =
      atmosphere_for(scene_with(), {{"wavelengths", gapped}, {"fwhm", Grid<double>({8}, 10)}});
  CHECK(atmosphere_for(scene_with(), {{"wavelengths", gapped}}).values == expected.values);
  CHECK(was_told("no FWHM"));
}

TEST_CASE("bands beyond the model's range are named") {
  const auto terms = atmosphere_for(
      scene_with(), {{"wavelengths", list_of({300, 500, 2500, 3900})}, {"fwhm", widths}});
  CHECK(was_told("2 of 4 bands"));
  CHECK(terms(2, 0, 0) == 0);
  CHECK(terms(2, 2, 0) > 0);
  test::check_refused(CKN_BAD_DATA, {"outside", "340 to 2580 nm", "micrometres"}, [] {
    atmosphere_for(scene_with(), {{"wavelengths", list_of({0.45, 0.55})}});
  });
  test::check_refused(CKN_BAD_DATA, {"fwhm", "4 values"}, [] {
    atmosphere_for(scene_with(), {{"wavelengths", list_of({450, 550})}, {"fwhm", widths}});
  });
}

TEST_CASE("impossible geometry gets a message that names the cause") {
  const auto refused = [](const std::map<std::string, std::string>& options, const char* phrase) {
    test::check_refused(CKN_BAD_USAGE, {phrase}, [&] { atmosphere_for(scene_with(options)); });
  };
  refused({{"sun-zenith", "97"}}, "below the horizon");
  refused({{"sun-zenith", "88"}}, "too near the horizon");
  refused({{"sun-zenith", ""}, {"time", "10:00"}, {"latitude", "34"}, {"longitude", "-118"}},
          "the time is UTC");
  refused({{"view-zenith", "170"}}, "looking straight down");
  refused({{"sensor-km", "0.2"}}, "below the ground");
  refused({{"ground-km", "350"}, {"sensor-km", "700"}}, "metres");
  refused({{"sensor-km", "2300"}}, "metres");
  refused({{"sensor-km", ""}}, "--sensor-km");
  refused({{"sun-zenith", ""}}, "--sun-zenith");
  refused({{"date", "2021-02-30"}}, "YYYY-MM-DD");
  refused({{"aerosol", "23"}}, "from 0 to 5");
}
