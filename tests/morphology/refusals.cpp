#include <algorithm>
#include <cmath>

#include "morphology/reference.hpp"

namespace test::morphology {
namespace {

void check_call_refused(ckn_status status, std::initializer_list<const char*> phrases,
                        const Call& call, const std::string& operation = "erode") {
  check_refused(status, phrases, [&] { computed(operation, Image({8, 6}, 1), call); });
}

void check_options_refused(std::initializer_list<const char*> phrases,
                           const cubekiln::Options& options) {
  check_call_refused(CKN_BAD_USAGE, phrases, {.more_options = options});
}

}  // namespace

TEST_CASE("an empty or absent element is an error") {
  check_call_refused(CKN_BAD_DATA, {"element", "empty"}, {.mask = Image({3, 3}, 0)});
  check_call_refused(CKN_BAD_DATA, {"miss", "empty"},
                     {.mask = Image({3}, 1), .miss = Image({3}, 0)}, "hit-or-miss");
  check_call_refused(CKN_BAD_USAGE, {"miss", "fills its box"}, {.mask = Image({3}, 1)},
                     "hit-or-miss");
  check_options_refused({"element", "empty"}, {"element=square:0"});
  check_options_refused({"element", "missing"}, {});
}

TEST_CASE("a bad element is named") {
  check_options_refused({"disc:-1", "disc:RADIUS"}, {"element=disc:-1"});
  check_options_refused({"disc:2.5", "whole number"}, {"element=disc:2.5"});
  check_options_refused({"rectangle:WIDTH,HEIGHT"}, {"element=rectangle:3"});
  check_options_refused({"line:LENGTH"}, {"element=line:3,nan"});
  check_options_refused({"0 to 1000"}, {"element=ball:5000"});
  check_options_refused({"star:5", "diamond:RADIUS", "file"}, {"element=star:5"});
  check_call_refused(CKN_BAD_DATA, {"element", "NaN"}, {.mask = Image({3}, std::nan(""))});
  check_call_refused(CKN_BAD_USAGE, {"element", "twice"},
                     {.mask = Image({3}, 1), .more_options = {"element=disc:1"}});
}

TEST_CASE("options that do not fit together are refused") {
  check_options_refused({"origin", "x,y,z"}, {"element=cube:3", "origin=1,1"});
  check_options_refused({"origin", "4 numbers"}, {"element=disc:1", "origin=1,1,1,1"});
  check_options_refused({"outside", "border=constant"}, {"element=disc:1", "outside=3"});
  check_call_refused(CKN_BAD_USAGE, {"outside", "300", "uint8"},
                     {.mask = Image({3}, 1), .border = "constant", .outside = 300});
}

TEST_CASE("heights must suit the element and the image") {
  const Image mask({3, 2}, 1);
  check_call_refused(CKN_BAD_DATA, {"heights", "3 x 2"}, {.mask = mask, .heights = Image({2, 3})});
  check_call_refused(CKN_BAD_DATA, {"heights", "0.5", "whole"},
                     {.mask = mask, .heights = Image({3, 2}, 0.5)});
  check_call_refused(CKN_BAD_DATA, {"heights", "finite"},
                     {.type = CKN_FLOAT32, .mask = mask, .heights = Image({3, 2}, INFINITY)});
  check_call_refused(CKN_BAD_DATA, {"int32", "heights"},
                     {.type = CKN_INT32, .mask = mask, .heights = mask});
  check_call_refused(CKN_BAD_USAGE, {"heights", "binary"},
                     {.mask = mask, .heights = mask, .is_binary = true});
}

TEST_CASE("other types, and output in place, are refused") {
  check_call_refused(CKN_BAD_DATA, {"image", "float64", "float32"},
                     {.type = CKN_FLOAT64, .mask = Image({3}, 1)});
  const Grid<std::uint8_t> image({8, 6});
  check_refused(CKN_BAD_DATA, {"filtered", "write over image"}, [&] {
    context().run("erode", {{"image", image}, {"filtered", image}}, {"element=disc:1"});
  });
}

TEST_CASE("a vapor axis is refused, unless it has one level") {
  const cubekiln::Options options{"element=disc:1", "layout=vapor"};
  const auto eroded = [&](const Grid<float>& image) {
    return result_of<float>("erode", "filtered", {{"image", image}}, options);
  };
  check_refused(CKN_BAD_DATA, {"image", "float32[8,2,3,6]", "vapor"},
                [&] { eroded(Grid<float>({8, 2, 3, 6})); });
  Grid<float> level({8, 2, 1, 6}, 5);
  level(3, 1, 0, 2) = 1;
  const Grid<float> result = eroded(level);
  CHECK(std::ranges::count(result.values, 1) == 5);
  CHECK(result(3, 1, 0, 3) == 1);
}

TEST_CASE("a computed value never passes for no-data") {
  Image image({8}, 5);
  image.values[7] = 0;
  Call call{.mask = Image({3}, 1), .no_data = 0};
  call.keeps_no_data = true;
  CHECK(computed("gradient", image, call).values == std::vector<double>{0, 0, 0, 0, 0, 0, 0, 255});
  CHECK(context().report("no_data") == "255");
  computed("erode", image, call);
  CHECK(context().report("no_data") == "0");

  Call sunk{.type = CKN_INT16, .mask = Image({3}, 1), .no_data = -5};
  sunk.heights = Image({3}, 10);
  CHECK(computed("erode", Image({8}, 5), sunk).values == std::vector<double>(8, -4));
}

}  // namespace test::morphology
