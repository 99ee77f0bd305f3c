#include <algorithm>
#include <cmath>

#include "tomography/reference.hpp"

namespace tomography {
namespace {

const cubekiln::Options short_run{"subsets=2", "iterations=2"};

Floats measured(const Scene& scene) {
  return scene.project(random_floats(scene.volume_shape(), 4));
}

cubekiln::Options with(cubekiln::Options options, const std::string& more) {
  options.push_back(more);
  return options;
}

TEST_CASE("OSEM follows its definition") {
  for (const Scene& scene : all_scenes()) {
    INFO(scene.name);
    const Floats data = measured(scene);
    CHECK(error_of(scene.osem(data, {"subsets=3", "iterations=2"}),
                   Matrix(scene).osem(data, 3, 2)) <= 2e-4);
  }
}

TEST_CASE("MLEM keeps the counts, raises the likelihood and reports its residuals") {
  for (const Scene& scene : {tomosynthesis(), cone_beam().with_model("joseph")}) {
    const Floats data = measured(scene);
    const Floats ones(data.shape, 1);
    const auto residuals = test::result_of<double>(
        "osem", "residuals",
        {{"projections", data},
         {"views", scene.views},
         {"volume", test::context().allocate(cubekiln::layout(CKN_FLOAT32, scene.volume_shape()))}},
        scene.options("osem", {"iterations=5"}));
    double likelihood = -HUGE_VAL;
    for (int done = 1; done < 5; ++done) {
      Floats fit = scene.project(scene.osem(data, {"iterations=" + std::to_string(done)}));
      CHECK(dot(fit, ones) == doctest::Approx(dot(data, ones)).epsilon(1e-5));
      double now = 0;
      for (std::size_t ray = 0; ray < fit.values.size(); ++ray) {
        const double value = fit.values[ray];
        if (value > 0) now += data.values[ray] * std::log(value) - value;
        fit.values[ray] -= data.values[ray];
      }
      CHECK(now > std::exchange(likelihood, now));
      CHECK(residuals(done) == doctest::Approx(std::sqrt(dot(fit, fit) / dot(data, data))));
    }
  }
}

/// Round numbers that binary cannot hold, so that many rays touch an edge to within rounding.
Scene lattice(const Point& source, const Point& step_along_row) {
  const auto [ux, uy, uz] = step_along_row;
  return {"lattice",
          views_from({{source[0], source[1], source[2], 0.35, 0.35, -0.6, ux, uy, uz, 0, 0.1, 0}}),
          {41, 41},
          {6, 6, 3},
          {0.1, 0.1, 0.2},
          {0, 0, 0}};
}

std::vector<Scene> lattices() {
  std::vector<Scene> scenes;
  for (const Point& source : {Point{0.35, 0.25, 1.8}, {-0.25, 0.05, 1.8}, {0.95, -0.35, 3}}) {
    for (const Point& step : {Point{0.1, 0, 0}, {0.1, 0, 0.1}}) {
      scenes.push_back(lattice(source, step));
      scenes.push_back(scenes.back().with_model("joseph"));
    }
  }
  return scenes;
}

TEST_CASE("a ray that only touches the volume changes nothing") {
  for (const Scene& scene : lattices()) {
    const Floats ones(scene.volume_shape(), 1);
    Floats data = Matrix(scene).times(ones);
    std::ranges::replace_if(data.values, [](float length) { return length < 1e-9F; }, 1.0F);
    CHECK(error_of(scene.osem(data, {"iterations=1"}), ones) <= 1e-4);
  }
}

TEST_CASE("a voxel that rays only touch keeps its value") {
  for (const Scene& scene : lattices()) {
    const Matrix matrix(scene);
    Floats data = matrix.times(Floats(scene.volume_shape(), 2));
    Floats used(data.shape, 1);
    for (std::size_t ray = 0; ray < data.values.size(); ++ray) {
      if (ray % 5 == 0) continue;
      data.values[ray] = NAN;
      used.values[ray] = 0;
    }
    Floats expected = matrix.transposed_times(used);
    for (float& value : expected.values) value = value > 1e-9F ? 2 : 1;
    CHECK(error_of(scene.osem(data, {"iterations=1"}), expected) <= 1e-4);
  }
}

TEST_CASE("a warm start carries on where a run ended") {
  const Scene scene = tomosynthesis();
  const Floats data = measured(scene);
  const Floats half = scene.osem(data, short_run);
  const Floats whole = scene.osem(data, {"subsets=2", "iterations=4"});
  CHECK(scene.osem(data, short_run, {{"start", half}}).values == whole.values);
  for (const float wrong : {-1.0F, NAN, INFINITY}) {
    Floats start = half;
    start(36, 18, 5) = wrong;
    const cubekiln::Array placed = test::copied_to(test::on_gpu() ? CKN_DEVICE : CKN_HOST, start);
    test::check_refused(CKN_BAD_DATA, {"start", "negative"},
                        [&] { (void)scene.osem(data, short_run, {{"start", placed}}); });
  }
}

TEST_CASE("dead bins and NaN are left out") {
  for (const Scene& scene : {tomosynthesis().with_model("joseph"), cone_beam()}) {
    Floats with_nan = measured(scene);
    Floats spoilt = with_nan;
    test::Grid<std::uint8_t> dead({scene.bins[0], scene.bins[1]});
    test::Grid<std::uint8_t> dead_in_each(scene.data_shape());
    for (std::size_t ray = 0; ray < spoilt.values.size(); ++ray) {
      if (ray % dead.values.size() % 7 != 0) continue;
      dead.values[ray % dead.values.size()] = dead_in_each.values[ray] = 1;
      with_nan.values[ray] = NAN;
      spoilt.values[ray] = 1e6;
    }
    const Floats found = scene.osem(with_nan, short_run);
    CHECK(std::stol(test::context().report("unusable_bins")) ==
          std::ranges::count(dead_in_each.values, 1));
    CHECK(error_of(found, Matrix(scene).osem(with_nan, 2, 2)) <= 2e-4);
    CHECK(scene.osem(spoilt, short_run, {{"dead", dead}}).values == found.values);
    CHECK(scene.osem(spoilt, short_run, {{"dead", dead_in_each}}).values == found.values);
    CHECK(test::context().report("unusable_bins") == "0");
  }
}

TEST_CASE("a run that would use no bin is refused") {
  const Scene scene = tomosynthesis();
  const Floats data = measured(scene);
  test::check_refused(CKN_BAD_DATA, {"no bin"}, [&] {
    (void)scene.osem(data, short_run, {{"dead", Floats(data.shape, 1)}});
  });
}

TEST_CASE("counts become line integrals") {
  const Scene scene = tomosynthesis();
  Floats data = measured(scene);
  const Floats flat = random_floats({scene.bins[0], scene.bins[1]}, 5);
  Floats counts = data;
  Floats uneven = data;
  for (std::size_t ray = 0; ray < data.values.size(); ++ray) {
    counts.values[ray] = 5000 * std::exp(-data.values[ray]);
    uneven.values[ray] = flat.values[ray % flat.values.size()] * std::exp(-data.values[ray]);
  }
  counts(20, 9, 2) = uneven(20, 9, 2) = 6000;  // brighter than air
  data(20, 9, 2) = 0;
  counts(24, 12, 2) = uneven(24, 12, 2) = 0;
  data(24, 12, 2) = NAN;
  const Floats expected = scene.osem(data, short_run);
  CHECK(error_of(scene.osem(counts, with(short_run, "incident=5000")), expected) <= 1e-4);
  CHECK(error_of(scene.osem(uneven, short_run, {{"flat", flat}}), expected) <= 1e-4);
  CHECK(test::context().report("unusable_bins") == "1");
}

TEST_CASE("negative and empty data give no negative or NaN voxel") {
  const Scene scene = cone_beam();
  const Floats volume = scene.osem(Floats(scene.data_shape(), -1), {"iterations=3"});
  CHECK(test::context().report("negative_bins") == "2760");
  CHECK(test::context().report("residuals").ends_with(",0,0"));
  CHECK(std::ranges::all_of(volume.values, [](float value) { return value == 0 || value == 1; }));
}

TEST_CASE("progress rises to 1, and a job can be cancelled") {
  const Scene scene = tomosynthesis();
  const Floats data = measured(scene);
  std::vector<double> fractions;
  double last_allowed = 1;
  test::context().on_progress([&](double fraction) {
    fractions.push_back(fraction);
    return fraction <= last_allowed;
  });
  const Floats whole = scene.osem(data, short_run);
  CHECK(fractions.size() > 8);
  CHECK(std::ranges::is_sorted(fractions));
  CHECK(fractions.back() == 1);
  last_allowed = 0.3;
  test::check_refused(CKN_CANCELLED, {"osem"}, [&] { (void)scene.osem(data, short_run); });
  CHECK(fractions.back() < 0.5);
  test::context().on_progress({});
  CHECK(scene.osem(data, short_run).values == whole.values);
}

TEST_CASE("results are the same to the bit with any threads and memory") {
  for (const Scene& scene : all_scenes()) {
    const Floats volume = random_floats(scene.volume_shape(), 6);
    const Floats dead({scene.bins[0], scene.bins[1]});
    const Floats data = scene.project(volume);
    const Floats back = scene.backproject(data);
    const Floats solved = scene.osem(data, short_run);
    const std::string residuals = test::context().report("residuals");
    for (const int kib : test::on_gpu() ? std::vector{17, 45} : std::vector{0}) {
      const std::string limit =
          kib > 0 ? "device-memory=" + std::to_string(kib) + "K" : "threads=1";
      INFO(scene.name, ", ", limit);
      const auto fitted = [&] {
        return std::stol(test::context().report("device_bytes")) <= kib * 1024;
      };
      CHECK(scene.project(volume, {limit}).values == data.values);
      CHECK(fitted());
      CHECK(scene.backproject(data, {limit}).values == back.values);
      CHECK(fitted());
      CHECK(scene.osem(data, with(short_run, limit), {{"dead", dead}}).values == solved.values);
      CHECK(fitted());
      CHECK(test::context().report("residuals") == residuals);
    }
  }
}

TEST_CASE("device memory that cannot hold one slice is refused with the size") {
  if (!test::on_gpu()) return;
  const Scene scene = tomosynthesis();
  const Floats data = measured(scene);
  test::check_refused(CKN_OUT_OF_MEMORY, {"KiB", "device-memory"},
                      [&] { (void)scene.osem(data, {"device-memory=3K"}); });
}

}  // namespace
}  // namespace tomography
