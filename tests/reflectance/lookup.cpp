#include <algorithm>
#include <limits>
#include <optional>

#include "reflectance/reference.hpp"

namespace {

using cubekiln::Options;
using cubekiln::Shape;
using test::Grid;

Grid<float> lookup(const ckn_array& radiance, const ckn_array& atmosphere,
                   const Options& options = {}) {
  return test::result_of<float>("lookup", "reflectance",
                                {{"radiance", radiance}, {"atmosphere", atmosphere}}, options);
}

struct Sizes {
  std::int64_t samples, lines, bands, levels;
};

template <class T>
std::int64_t count_wrong(const Grid<float>& found, const Grid<T>& radiance,
                         const Grid<float>& atmosphere, const test::CubeOrder& order, Sizes sizes,
                         bool reciprocal) {
  std::int64_t wrong = 0;
  for (std::int64_t at = 0; at < sizes.samples * sizes.lines * sizes.bands; ++at) {
    const std::int64_t sample = at % sizes.samples;
    const std::int64_t band = at / sizes.samples % sizes.bands;
    const std::int64_t line = at / sizes.samples / sizes.bands;
    const auto [i, j, k] = order.arrange(sample, line, band);
    for (std::int64_t level = 0; level < sizes.levels; ++level) {
      const double expected = test::reference_lookup(radiance(i, j, k), atmosphere(1, band, level),
                                                     atmosphere(2, band, level),
                                                     atmosphere(3, band, level), reciprocal);
      wrong += !test::within_lookup_tolerance(
          &order == &test::bsq ? found(i, j, k, level) : found(i, j, level, k), expected);
    }
  }
  return wrong;
}

template <class T>
void check_against_reference(const test::CubeOrder& order, Sizes sizes, bool reciprocal,
                             std::mt19937& random) {
  INFO(order.option, " ", sizes.samples, " x ", sizes.lines, " x ", sizes.bands, " x ",
       sizes.levels);
  Grid<T> radiance = order.cube<T>(sizes.samples, sizes.lines, sizes.bands);
  test::fill_uniform(radiance, random, 3, 30);
  const Grid<float> atmosphere = test::random_atmosphere(sizes.bands, sizes.levels, random);
  const Grid<float> found = lookup(
      radiance, atmosphere, {order.option, reciprocal ? "formula=reciprocal" : "formula=physical"});
  REQUIRE(std::ssize(found.values) == std::ssize(radiance.values) * sizes.levels);
  CHECK(count_wrong(found, radiance, atmosphere, order, sizes, reciprocal) == 0);
}

struct Line {
  std::mt19937 random{1};
  Grid<float> radiance{{37, 11}};
  Grid<float> atmosphere = test::random_atmosphere(11, 7, random);

  Line() { test::fill_uniform(radiance, random, 3, 30); }
};

}  // namespace

TEST_CASE("a worked example of both formulas") {
  const Grid<float> radiance({1, 1}, 7);
  Grid<float> atmosphere({4});
  atmosphere.values = {0, 1, 10, 0.25};
  CHECK(lookup(radiance, atmosphere).values.at(0) == doctest::Approx(6 / 11.5));
  CHECK(lookup(radiance, atmosphere, {"formula=reciprocal"}).values.at(0) ==
        doctest::Approx(10 / 8.5));
}

TEST_CASE("the reference line and chunks large enough to stream agree with the reference loop") {
  std::mt19937 random(2);
  check_against_reference<float>(test::bil, {512, 1, 126, 100}, false, random);
  check_against_reference<float>(test::bip, {301, 3, 126, 41}, true, random);
  check_against_reference<float>(test::bip, {3, 1, 4101, 2}, false, random);
  check_against_reference<std::int16_t>(test::bsq, {4099, 4, 17, 17}, false, random);
}

TEST_CASE("very many short lines agree with the reference loop") {
  std::mt19937 random(2);
  for (const test::CubeOrder* order : {&test::bil, &test::bip, &test::bsq})
    check_against_reference<float>(*order, {3, 70001, 2, 2}, false, random);
}

TEST_CASE_TEMPLATE("random shapes, layouts and formulas agree with the reference loop", T, float,
                   double, std::int16_t, std::uint16_t) {
  std::mt19937 random(3);
  const auto up_to = [&](int most) {
    return std::uniform_int_distribution<std::int64_t>(1, most)(random);
  };
  for (int trial = 0; trial < 12; ++trial) {
    for (const test::CubeOrder* order : {&test::bil, &test::bip, &test::bsq}) {
      const std::int64_t samples =
          trial % 3 == 0 ? 4 * up_to(80) : up_to(trial % 4 == 1 ? 700 : 70);
      check_against_reference<T>(*order, {samples, up_to(3), up_to(40), up_to(23)}, trial % 2 == 0,
                                 random);
    }
  }
}

TEST_CASE("float64 radiance keeps its precision where the path radiance is nearly all of it") {
  Grid<double> radiance({20, 1});
  for (int i = 0; i < 20; ++i) radiance(i) = 8 + 1e-5 * i;
  Grid<float> atmosphere({4});
  atmosphere.values = {0, 8, 1e-3F, 0.1F};
  CHECK(count_wrong(lookup(radiance, atmosphere), radiance, atmosphere, test::bil, {20, 1, 1, 1},
                    false) == 0);
}

TEST_CASE_FIXTURE(Line, "B may have three slots, be float64, or hold its terms in any order") {
  Grid<double> three({3, 11, 7});
  Grid<float> shuffled({5, 11, 7});
  for (int i = 0; i < 11 * 7; ++i) {
    for (int term = 0; term < 3; ++term)
      three(term, i) = shuffled(4 - 2 * term, i) = atmosphere(term + 1, i);
  }
  const Grid<float> expected = lookup(radiance, atmosphere);
  CHECK(expected.shape == Shape{37, 11, 7});
  CHECK(lookup(radiance, three).values == expected.values);
  CHECK(lookup(radiance, shuffled, {"terms=4,2,0"}).values == expected.values);
}

TEST_CASE_FIXTURE(Line, "radiance with a vapor axis is taken level by level") {
  Grid<float> levelled({37, 11, 7});
  test::fill_uniform(levelled, random, 3, 30);
  const Grid<float> found = lookup(levelled, atmosphere, {"layout=vapor"});
  REQUIRE(found.shape == levelled.shape);
  int wrong = 0;
  for (int i = 0; i < 37 * 11 * 7; ++i) {
    wrong += !test::within_lookup_tolerance(
        found(i), test::reference_lookup(levelled(i), atmosphere(1, i / 37), atmosphere(2, i / 37),
                                         atmosphere(3, i / 37), false));
  }
  CHECK(wrong == 0);
  CHECK(lookup(levelled, atmosphere, {"layout=vapor", "level-subset=5,1"})(3, 4, 1) ==
        found(3, 4, 1));
  CHECK(lookup(levelled, atmosphere, {"layout=bil"}).shape == Shape{37, 11, 7, 7});
}

TEST_CASE_FIXTURE(Line, "subsets of samples, bands and levels are parts of the whole") {
  const Grid<float> whole = lookup(radiance, atmosphere);
  const Grid<float> part =
      lookup(radiance, atmosphere, {"samples=5:20", "bands=9,2:4", "level-subset=6,0"});
  REQUIRE(part.shape == Shape{16, 4, 2});
  const std::array bands{9, 2, 3, 4};
  for (int i = 0; i < 16 * 4 * 2; ++i)
    CHECK(part(i) == whole(5 + i % 16, bands[i / 16 % 4], i < 64 ? 6 : 0));
}

TEST_CASE_FIXTURE(Line, "NaN, no-data, zero gain and the pole give NaN, never infinity") {
  radiance(0, 0) = std::nanf("");
  radiance(1, 0) = -9999;
  radiance(2, 0) = std::numeric_limits<float>::infinity();
  radiance(3, 2) = -1;
  atmosphere(2, 1, 3) = 0;
  std::ranges::copy(std::array{1.0F, 0.5F, 0.25F}, &atmosphere(1, 2, 0));
  const Grid<float> found = lookup(radiance, atmosphere, {"no-data=-9999"});
  CHECK(std::ranges::none_of(found.values, [](float value) { return std::isinf(value); }));
  CHECK(std::ranges::count_if(found.values, [](float value) { return std::isnan(value); }) ==
        3 * 7 + 37 + 1);
  CHECK(std::isnan(found(3, 2, 0)));
  CHECK(std::isnan(found(20, 1, 3)));
}

TEST_CASE_FIXTURE(Line, "scale and units bring stored numbers to the table's unit") {
  Grid<std::int16_t> counts(radiance.shape);
  for (std::size_t i = 0; i < counts.values.size(); ++i) {
    counts(i) = static_cast<std::int16_t>(1000 * radiance(i));
    radiance(i) = static_cast<float>(counts(i)) / 1000;
  }
  CHECK(test::largest_difference(
            lookup(counts, atmosphere, {"scale=0.01", "radiance-units=W m-2 sr-1 um-1"}).values,
            lookup(radiance, atmosphere).values) < 1e-6);
}

TEST_CASE_FIXTURE(
    Line, "strided and unaligned arrays are read and written in place, and nothing else is") {
  const Grid<float> expected = lookup(radiance, atmosphere);
  for (const std::int64_t step : {1, 2}) {
    Grid<float> wide({80, 11, 7}, -1);
    ckn_array out = wide;
    out.data = &wide(3);
    out.shape[0] = 37;
    std::ranges::copy(std::array<std::int64_t, 3>{step, 80, 880}, out.stride);
    test::context().run("lookup",
                        {{"radiance", radiance}, {"atmosphere", atmosphere}, {"reflectance", out}});
    CHECK(test::context().fetch<float>(out) == expected.values);
    CHECK(std::ranges::count(wide.values, -1) == (80 - 37) * 11 * 7);
  }
}

TEST_CASE("rows of any length, at any address and with or without gaps, get the same values") {
  std::mt19937 random(6);
  for (int trial = 0; trial < 80; ++trial) {
    const test::CubeOrder& order = trial % 2 == 0 ? test::bil : test::bip;
    const std::int64_t length = trial < 2 ? 4111 : 1 + trial / 2;
    const std::int64_t rows = trial < 2 ? 2 : 1 + static_cast<std::int64_t>(random() % 250);
    const auto lead = static_cast<std::int64_t>(random() % 16);
    const std::int64_t pitch = length + (random() % 3 == 0 ? 5 : 0);
    INFO(order.option, " ", length, " x ", rows, ", ", pitch, " apart, from ", lead);
    Grid<std::int16_t> radiance({length, rows, 1});
    test::fill_uniform(radiance, random, 30, 300);
    const Grid<float> atmosphere =
        test::random_atmosphere(trial % 2 == 0 ? rows : length, 3, random);
    const Options options{order.option, "scale=0.1"};
    const Grid<float> expected = lookup(radiance, atmosphere, options);

    const cubekiln::Array memory =
        test::copied_to_back_end(Grid<float>({lead + 3 * rows * pitch + 16}, -1));
    ckn_array out = memory;
    out.data = static_cast<float*>(out.data) + lead;
    out.rank = static_cast<int>(expected.shape.size());
    std::ranges::copy(expected.shape, out.shape);
    std::ranges::copy(std::array<std::int64_t, 4>{1, pitch, rows * pitch, 3 * rows * pitch},
                      out.stride);
    test::context().run("lookup",
                        {{"radiance", radiance}, {"atmosphere", atmosphere}, {"reflectance", out}},
                        options);
    CHECK(test::context().fetch<float>(out) == expected.values);
    const std::vector<float> all = test::context().fetch<float>(memory);
    CHECK(std::ranges::count(all, -1) == std::ssize(all) - std::ssize(expected.values));
  }
}

TEST_CASE("the result does not depend on memory, threads or where the arrays are") {
  std::mt19937 random(4);
  const Grid<float> atmosphere = test::random_atmosphere(30, 20, random);
  for (const test::CubeOrder* order : {&test::bil, &test::bip, &test::bsq}) {
    Grid<float> radiance = order->cube<float>(200, 9, 30);
    test::fill_uniform(radiance, random, 3, 30);
    const Grid<float> expected = lookup(radiance, atmosphere, {order->option});
    CHECK(lookup(radiance, atmosphere,
                 {order->option, "threads=1", "memory=300K", "device-memory=200K"})
              .values == expected.values);
    if (!test::on_gpu()) continue;
    CHECK(std::stoi(test::context().report("slabs")) > 9);
    CHECK(std::stoi(test::context().report("device_bytes")) <= 200 * 1024);

    for (const ckn_memory memory : {CKN_PINNED, CKN_DEVICE}) {
      const cubekiln::Array in = test::copied_to(memory, radiance);
      const cubekiln::Array terms = test::copied_to(memory, atmosphere);
      const cubekiln::Array out = test::copied_to(memory, Grid<float>(expected.shape));
      const cubekiln::Arguments arguments{
          {"radiance", in}, {"atmosphere", terms}, {"reflectance", out}};
      test::context().run("lookup", arguments, {order->option, "device-memory=1M"});
      CHECK(test::context().fetch<float>(out) == expected.values);
      test::context().run("lookup", arguments, {order->option, "device=cpu"});
      CHECK(test::largest_difference(test::context().fetch<float>(out), expected.values) < 1e-5);
      test::context().run("lookup", arguments, {order->option, "device=auto"});
      if (memory == CKN_DEVICE) CHECK(test::context().report("device") == "cuda:0");
    }
  }
}

TEST_CASE("offsets past 2^32 elements") {
  // Rows that lie 17 GB apart, in memory that is reserved but never touched between them.
  constexpr std::int64_t far = (std::int64_t{1} << 32) + 4;
  cubekiln::Context& context = test::context();
  ckn_array out = cubekiln::layout(CKN_FLOAT32, {far + 8});
  std::optional<cubekiln::Array> memory;
  try {
    memory = context.allocate(out, test::on_gpu() ? CKN_DEVICE : CKN_HOST);
  } catch (const cubekiln::Error& error) {
    MESSAGE("SKIPPED: ", std::string(error.what()));
    return;
  }
  out = *memory;
  out.rank = 3;
  std::ranges::copy(std::array<std::int64_t, 3>{8, 1, 2}, out.shape);
  std::ranges::copy(std::array<std::int64_t, 3>{1, 8, far}, out.stride);
  std::mt19937 random(5);
  const Grid<float> radiance({8, 1}, 9);
  const Grid<float> atmosphere = test::random_atmosphere(1, 2, random);
  context.run("lookup", {{"radiance", radiance}, {"atmosphere", atmosphere}, {"reflectance", out}});
  CHECK(context.fetch<float>(out) == lookup(radiance, atmosphere).values);
}

TEST_CASE_FIXTURE(Line, "bad input names the argument, what came and what was expected") {
  using test::check_refused;
  check_refused(CKN_BAD_USAGE, {"radiance", "float32[37,11,7]", "layout"},
                [&] { lookup(Grid<float>({37, 11, 7}), atmosphere); });
  check_refused(CKN_BAD_DATA, {"atmosphere", "float32[4,11,7]", "12 bands"},
                [&] { lookup(Grid<float>({37, 12}), atmosphere); });
  check_refused(CKN_BAD_DATA, {"atmosphere", "float32[5,11,7]", "[4, band, vapor]"},
                [&] { lookup(radiance, Grid<float>({5, 11, 7})); });
  check_refused(CKN_BAD_DATA, {"radiance", "int32[37,11]", "float32"},
                [&] { lookup(Grid<int>({37, 11}), atmosphere); });
  check_refused(CKN_BAD_DATA, {"terms", "slot 4"},
                [&] { lookup(radiance, atmosphere, {"terms=1,2,4"}); });
  check_refused(CKN_BAD_DATA, {"bands", "index 11", "0 to 10"},
                [&] { lookup(radiance, atmosphere, {"bands=11"}); });
  check_refused(CKN_BAD_DATA, {"layout=vapor", "7 levels"},
                [&] { lookup(Grid<float>({37, 11, 6}), atmosphere, {"layout=vapor"}); });
  check_refused(CKN_BAD_USAGE, {"formula", "'other'", "physical|reciprocal"},
                [&] { lookup(radiance, atmosphere, {"formula=other"}); });
  check_refused(CKN_BAD_USAGE, {"radiance-units", "'lux'"},
                [&] { lookup(radiance, atmosphere, {"radiance-units=lux"}); });
  check_refused(CKN_BAD_DATA, {"reflectance", "float32[37,11,6]", "float32[37,11,7]"}, [&] {
    test::context().run("lookup", {{"radiance", radiance},
                                   {"atmosphere", atmosphere},
                                   {"reflectance", Grid<float>({37, 11, 6})}});
  });
}
