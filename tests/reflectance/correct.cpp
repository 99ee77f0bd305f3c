#include <algorithm>
#include <numeric>

#include "reflectance/reference.hpp"

namespace {

using cubekiln::Options;
using test::Grid;
using test::largest_difference;
using test::ToyScene;
using test::ToySky;

enum StateBand : std::uint8_t { vapor, liquid, ice, flags };

struct Corrected {
  Grid<float> reflectance;
  Grid<float> state;
};

Corrected correct(cubekiln::Arguments arguments, const Options& options) {
  Grid<float> state(
      cubekiln::shape_of(test::context().output_layout("correct", "state", arguments, options)),
      -1);
  arguments.emplace_back("state", state);
  return {test::result_of<float>("correct", "reflectance", arguments, options), std::move(state)};
}

double reported(const std::string& key) { return std::stod(test::context().report(key)); }

/// One line of 40 pixels.
struct SmallScene {
  ToySky sky;
  ToyScene scene{sky, test::bil, 40, 1};

  Corrected run(const Options& options = {}) {
    return correct(sky.with({"radiance", scene.radiance}), options);
  }

  void set_pixel(int sample, double reflectance, double column) {
    for (int band = 0; band < sky.bands(); ++band)
      scene.radiance(sample, band) = static_cast<float>(sky.radiance(reflectance, band, column));
  }
};

}  // namespace

TEST_CASE("the fit recovers vapor between the nodes, and reflectance, in every interleave") {
  const ToySky sky;
  for (const test::CubeOrder* order : {&test::bil, &test::bip, &test::bsq}) {
    for (const char* method : {"vapor-method=three-phase", "vapor-method=band-ratio"}) {
      INFO(order->option, " ", std::string(method));
      const ToyScene scene(sky, *order, 131, 5);
      const auto [reflectance, state] = correct(sky.with({"radiance", scene.radiance}),
                                                {order->option, method, "keep-bad-bands"});
      CHECK(reflectance.shape == scene.radiance.shape);
      CHECK(state.shape == cubekiln::Shape{131, 5, 4});
      CHECK(largest_difference(state.values, scene.vapor.values) < 1e-3);
      CHECK(largest_difference(reflectance.values, scene.ground.values) < 2e-3);
      CHECK(reported("flagged_share") == 0);
      CHECK(reported("vapor_least") ==
            doctest::Approx(std::ranges::min(scene.vapor.values)).epsilon(1e-3));
      CHECK(reported("vapor_most") ==
            doctest::Approx(std::ranges::max(scene.vapor.values)).epsilon(1e-3));
      CHECK(reported("vapor_mean") ==
            doctest::Approx(std::reduce(scene.vapor.values.begin(), scene.vapor.values.end()) / 655)
                .epsilon(1e-3));
    }
  }
}

TEST_CASE("the window follows the sensor's bands") {
  struct Sensor {
    double last_nm, spacing_nm;
    const char* window;
    const char* method;
  };
  for (const Sensor& sensor : {Sensor{2400, 10, "1050,1250", "three-phase"},
                               {1400, 2, "1050,1250", "three-phase"},
                               {1000, 10, "860,1000", "three-phase"},
                               {900, 5, "775,885", "three-phase"},
                               {1400, 60, "1060,1240", "band-ratio"}}) {
    const ToySky sky(sensor.last_nm, sensor.spacing_nm);
    const ToyScene scene(sky, test::bil, 20, 1);
    CHECK(largest_difference(correct(sky.with({"radiance", scene.radiance}), {}).state.values,
                             scene.vapor.values) < 5e-3);
    CHECK(test::context().report("fit_window_nm") == sensor.window);
    CHECK(test::context().report("vapor_method") == sensor.method);
  }
}

TEST_CASE("a sensor with no vapor band is asked for --vapor, and works with it") {
  const ToySky sky(700);
  const ToyScene scene(sky, test::bil, 20, 1);
  test::check_refused(CKN_BAD_DATA, {"400 to 700 nm", "--vapor"},
                      [&] { correct(sky.with({"radiance", scene.radiance}), {}); });
  CHECK(largest_difference(
            correct(sky.with({"radiance", scene.radiance}), {"vapor=2"}).reflectance.values,
            scene.ground.values) < 1e-5);
}

TEST_CASE_FIXTURE(SmallScene, "an array of wavelengths in micrometres is pointed out") {
  for (double& wavelength : sky.wavelengths.values) wavelength /= 1000;
  test::check_refused(CKN_BAD_DATA, {"0.4 to 1.5", "micrometres"}, [&] { run(); });
}

TEST_CASE_FIXTURE(SmallScene, "fixed vapor and a vapor map are used as given") {
  set_pixel(0, 0.3, 1.37);
  const Corrected fixed = run({"vapor=1.37", "keep-bad-bands"});
  for (int band = 0; band < sky.bands(); ++band)
    CHECK(fixed.reflectance(0, band) == doctest::Approx(0.3).epsilon(1e-5));
  CHECK(fixed.state(7, 0, vapor) == 1.37F);

  scene.vapor(0) = 1.37F;
  scene.vapor(1) = std::nanf("");
  scene.vapor(2) = 6;
  cubekiln::Arguments inputs = sky.with({"radiance", scene.radiance});
  inputs.emplace_back("vapor-map", scene.vapor);
  const Corrected mapped = correct(inputs, {"fallback-vapor=2.5"});
  CHECK(mapped.state(1, 0, flags) == 1);
  CHECK(mapped.state(2, 0, flags) == 4);
  scene.vapor(1) = 2.5;
  scene.vapor(2) = 4.5;
  CHECK(largest_difference(mapped.state.values, scene.vapor.values) == 0);
  CHECK(mapped.reflectance(9, 73) == doctest::Approx(scene.ground(9, 73)).epsilon(1e-4));
}

TEST_CASE_FIXTURE(SmallScene,
                  "unusable pixels are flagged, take the scene's vapor, and spoil no other") {
  const Corrected clean = run();
  set_pixel(0, 0.005, 1);
  set_pixel(1, 0.3, 4.3);
  set_pixel(2, 3, 2);
  set_pixel(3, -0.2, 2);
  for (int band = 0; band < sky.bands(); ++band) {
    scene.radiance(4, band) = -9999;
    scene.radiance(5, band) *= band % 2 == 0 ? 1.0F : 0.6F;
  }
  scene.radiance(6, 73) = std::nanf("");
  scene.radiance(7, 98) = -0.01F;  // noise in an opaque band
  const auto [reflectance, state] = run({"no-data=-9999", "saturation=100", "keep-bad-bands"});
  const std::vector<float> expected_flags{2, 4, 16, 2, 1, 8, 1, 0};
  for (int sample = 0; sample < 8; ++sample) {
    CAPTURE(sample);
    CHECK((static_cast<int>(state(sample, 0, flags)) & ~(sample == 1 ? 0 : 4)) ==
          expected_flags[sample]);
  }
  CHECK(reported("dark_pixels") == 2);
  CHECK(reported("flagged_share") == doctest::Approx(7 / 40.0));
  CHECK(state(0, 0, vapor) == doctest::Approx(reported("fallback_vapor")));
  CHECK(state(1, 0, vapor) == doctest::Approx(4.3).epsilon(1e-3));
  CHECK(std::isnan(state(4, 0, vapor)));
  CHECK(std::isnan(reflectance(4, 10)));
  CHECK(std::isfinite(reflectance(6, 10)));
  CHECK(reflectance(7, 98) < 0);
  for (int sample = 8; sample < 40; ++sample)
    CHECK(reflectance(sample, 54) == clean.reflectance(sample, 54));
  CHECK(run({"no-data=-9999", "fallback-vapor=0.75"}).state(0, 0, vapor) == 0.75F);
}

TEST_CASE("the result does not depend on slabs, threads or where the arrays are") {
  const ToySky sky;
  for (const test::CubeOrder* order : {&test::bil, &test::bip, &test::bsq}) {
    ToyScene scene(sky, *order, 90, 40);
    for (int band = 0; band < sky.bands(); ++band) order->at(scene.radiance, 50, 33, band) *= 0.02F;
    const Corrected whole = correct(sky.with({"radiance", scene.radiance}), {order->option});
    const std::string mean = test::context().report("vapor_mean");
    REQUIRE(whole.state(50, 33, flags) == 2);
    const Corrected cut =
        correct(sky.with({"radiance", scene.radiance}),
                {order->option, "threads=1", "memory=200K", "device-memory=400K"});
    CHECK(test::context().report("vapor_mean") == mean);
    CHECK(largest_difference(cut.reflectance.values, whole.reflectance.values) == 0);
    CHECK(largest_difference(cut.state.values, whole.state.values) == 0);
    if (!test::on_gpu()) continue;
    const cubekiln::Array on_device = test::copied_to(CKN_DEVICE, scene.radiance);
    CHECK(largest_difference(
              correct(sky.with({"radiance", on_device}), {order->option}).reflectance.values,
              whole.reflectance.values) == 0);
    CHECK(largest_difference(
              correct(sky.with({"radiance", scene.radiance}), {order->option, "device=cpu"})
                  .state.values,
              whole.state.values) < 1e-3);
  }
}

TEST_CASE_FIXTURE(SmallScene, "int16 output is rounded, saturates, and marks no-data") {
  scene.radiance(0, 0) = std::nanf("");
  scene.radiance(1, 40) = 1000;
  CHECK(run({"output-type=int16"}).reflectance(5, 98) == -9999);
  const Grid<float> exact = run({"keep-bad-bands"}).reflectance;
  const Grid<float> scaled = run({"output-type=int16", "keep-bad-bands"}).reflectance;
  CHECK(scaled(0, 0) == -9999);
  CHECK(scaled(1, 40) == 32767);
  for (int band = 0; band < sky.bands(); ++band)
    CHECK(std::abs(scaled(5, band) - 10000 * exact(5, band)) <= 0.501);
}

TEST_CASE_FIXTURE(SmallScene,
                  "radiance in the wrong unit is refused, and the right unit mends it") {
  const Grid<float> expected = run().reflectance;
  CHECK(test::context().report("warnings").empty());
  const Grid<float> original = scene.radiance;
  for (const auto& [factor, unit] :
       {std::pair<float, std::string>{10, "W/m2/um/sr"}, {0.01F, "W/m2/nm/sr"}}) {
    for (std::size_t i = 0; i < original.values.size(); ++i)
      scene.radiance(i) = original(i) * factor;
    const std::string cure = "--radiance-units " + unit;
    test::check_refused(CKN_BAD_DATA, {cure.c_str()}, [&] { run(); });
    run({"allow-implausible"});
    CHECK(test::context().report("warnings").find(cure) != std::string::npos);
    CHECK(largest_difference(run({"radiance-units=" + unit}).reflectance.values, expected.values) <
          1e-3);
    CHECK(test::context().report("warnings").empty());
  }
}

TEST_CASE("a pixel with one value in every band is no-data, and spoils no other") {
  const ToySky sky;
  for (const test::CubeOrder* order : {&test::bil, &test::bip, &test::bsq}) {
    ToyScene scene(sky, *order, 150, 3);
    const Corrected clean = correct(sky.with({"radiance", scene.radiance}), {order->option});
    const std::array fills{0.0F, -9999.0F, -1.0F, 65535.0F};
    for (int sample = 0; sample < 4; ++sample) {
      for (int band = 0; band < sky.bands(); ++band)
        order->at(scene.radiance, sample, 1, band) = fills[sample];
    }
    order->at(scene.radiance, 0, 1, 3) = std::nanf("");
    auto [reflectance, state] = correct(sky.with({"radiance", scene.radiance}), {order->option});
    CHECK(reported("no_data_pixels") == 4);
    Grid<float> expected = clean.reflectance;
    for (int sample = 0; sample < 4; ++sample) {
      CHECK(state(sample, 1, flags) == 1);
      for (int band = 0; band < sky.bands(); ++band)
        order->at(expected, sample, 1, band) = std::nanf("");
    }
    CHECK(largest_difference(reflectance.values, expected.values) == 0);
  }
}

TEST_CASE("simulate is the forward model") {
  // Being linear between levels 0.017 apart in sqrt(vapor) costs this sky up to 1.3e-4 of radiance.
  const ToySky sky;
  for (const test::CubeOrder* order : {&test::bil, &test::bip, &test::bsq}) {
    const ToyScene scene(sky, *order, 70, 3);
    cubekiln::Arguments inputs = sky.with({"reflectance", scene.ground});
    inputs.emplace_back("vapor-map", scene.vapor);
    CHECK(largest_difference(
              test::result_of<float>("simulate", "radiance", inputs, {order->option}).values,
              scene.radiance.values) < 2e-4);
  }
}

TEST_CASE("simulated noise has the stated size, and depends on the seed alone") {
  const ToySky sky;
  const Grid<float> ground({200, sky.bands(), 4}, 0.3F);
  Grid<double> model({4, 2});
  model.values = {400, 0.01, 2, 0.05, 1500, 0.01, 2, 0.05};
  cubekiln::Arguments inputs = sky.with({"reflectance", ground});
  inputs.emplace_back("noise", model);
  const auto simulate = [&](const std::string& option) {
    return test::result_of<float>("simulate", "radiance", inputs,
                                  {"layout=bil", "vapor=2", "snr=100", option});
  };
  const Grid<float> noisy = simulate("seed=0");
  double sum = 0;
  double squares = 0;
  for (std::size_t i = 0; i < noisy.values.size(); ++i) {
    const double clean = sky.radiance(0.3, static_cast<std::int64_t>(i) / 200 % sky.bands(), 2);
    const double deviations =
        (noisy(i) - clean) / (0.01 * std::sqrt(2 + clean) + 0.05 + clean / 100);
    sum += deviations;
    squares += deviations * deviations;
  }
  CHECK(std::abs(sum / 88800) < 0.015);
  CHECK(squares / 88800 == doctest::Approx(1).epsilon(0.01));
  CHECK(simulate("device-memory=800K").values == noisy.values);
  CHECK(simulate("seed=1").values != noisy.values);
}

TEST_CASE_FIXTURE(SmallScene, "correct refuses what it cannot do") {
  using test::check_refused;
  check_refused(CKN_BAD_DATA, {"vapor", "got 5", "0.5 to 4"}, [&] { run({"vapor=5"}); });
  check_refused(CKN_BAD_DATA, {"fallback-vapor", "got 10"}, [&] { run({"fallback-vapor=10"}); });
  check_refused(CKN_BAD_USAGE, {"fit-window", "940"}, [&] { run({"fit-window=1000,1100"}); });
  check_refused(CKN_BAD_USAGE, {"vapor-levels", "missing"}, [&] {
    correct({{"radiance", scene.radiance}, {"atmosphere", sky.atmosphere}}, {});
  });
  check_refused(CKN_BAD_DATA, {"vapor-map", "39 samples", "40"}, [&] {
    const Grid<float> map({39});
    cubekiln::Arguments inputs = sky.with({"radiance", scene.radiance});
    inputs.emplace_back("vapor-map", map);
    correct(inputs, {});
  });
  sky.nodes(1) = 0.5;
  check_refused(CKN_BAD_DATA, {"vapor node 1", "rising"}, [&] { run(); });
}

TEST_CASE("what a glance at the scene leaves open is decided by a closer look") {
  const ToySky sky;
  ToyScene scene(sky, test::bil, 640, 1);
  const auto run = [&] { correct(sky.with({"radiance", scene.radiance}), {}); };
  // The glance takes every tenth pixel, from the fifth.
  const auto change = [&](bool is_glanced_at, const auto& value_in) {
    for (int sample = 0; sample < 640; ++sample) {
      if ((sample % 10 == 4) != is_glanced_at) continue;
      for (int band = 0; band < sky.bands(); ++band)
        scene.radiance(sample, band) = static_cast<float>(value_in(sample, band));
    }
  };
  change(false, [&](int /*sample*/, int band) { return sky.radiance(0.3, band, 3); });
  run();
  const std::string bad_bands = test::context().report("bad_bands");
  REQUIRE(reported("fallback_vapor") != doctest::Approx(3).epsilon(0.01));

  SUBCASE("fill") {
    change(true, [](int /*sample*/, int /*band*/) { return NAN; });
  }
  SUBCASE("a band that seems dead") {
    change(true,
           [&](int sample, int band) { return band == 7 ? 0 : scene.radiance(sample, band); });
  }
  SUBCASE("glint") {
    change(true, [&](int /*sample*/, int band) { return sky.radiance(1.5, band, 3); });
  }
  run();
  CHECK(reported("fallback_vapor") == doctest::Approx(3).epsilon(0.01));
  CHECK(test::context().report("bad_bands") == bad_bands);
}
