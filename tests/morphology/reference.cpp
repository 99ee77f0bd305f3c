#include "morphology/reference.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <sstream>

namespace test::morphology {
namespace {

constexpr double missing = std::numeric_limits<double>::quiet_NaN();
constexpr double infinity = std::numeric_limits<double>::infinity();

Triple extents_of(const Image& image) {
  return {image.extent(0), image.extent(1), image.extent(2)};
}

Triple position_of(std::int64_t number, const Triple& size) {
  return {number % size[0], number / size[0] % size[1], number / size[0] / size[1]};
}

Triple origin_of(const Image& mask, const Call& call) {
  return call.origin.value_or(Triple{mask.extent(0) / 2, mask.extent(1) / 2, mask.extent(2) / 2});
}

class Reference {
 public:
  Reference(const Call& call, const Triple& size)
      : call_(call), size_(size), is_idl_(call.border == "idl") {}

  [[nodiscard]] Image erode(const Image& image) const { return filter(image, call_.mask, -1, 1); }
  [[nodiscard]] Image greatest_miss(const Image& image) const {
    return filter(image, call_.miss.value_or(Image()), 1, 1);
  }
  [[nodiscard]] Image dilate(const Image& image) const {
    return filter(image, call_.mask, 1, call_.reflects ? -1 : 1, true);
  }

  [[nodiscard]] Image subtract(Image from, const Image& other, double least = -infinity) const {
    for (std::size_t at = 0; at < from.values.size(); ++at) {
      const double difference = rounded(from.values[at] - other.values[at]);
      const bool is_cut = least == 0 && from.values[at] <= other.values[at];
      from.values[at] = is_cut ? 0 : difference;
    }
    return from;
  }

 private:
  struct Member {
    Triple offset;
    double height;
  };

  [[nodiscard]] double rounded(double value) const {
    return call_.type == CKN_FLOAT32 ? static_cast<float>(value) : value;
  }

  [[nodiscard]] bool fits(const Image& mask, const Triple& at) const {
    const Triple origin = origin_of(mask, call_);
    for (int axis = 0; axis < 3; ++axis) {
      const std::int64_t first = at[axis] - origin[axis];
      if (first < 0 || first + mask.extent(axis) > size_[axis]) return false;
    }
    return true;
  }

  [[nodiscard]] bool is_inner(const Triple& at) const {
    return fits(call_.mask, at) && (!call_.miss || fits(*call_.miss, at));
  }

  /// None for a pixel that does not count as part of the image.
  [[nodiscard]] std::optional<double> read(const Image& image, Triple at, bool spreads) const {
    const Triple wanted = at;
    for (int axis = 0; axis < 3; ++axis) {
      at[axis] = std::clamp<std::int64_t>(at[axis], 0, size_[axis] - 1);
    }
    if (at != wanted && call_.border == "constant") {
      if (call_.outside == call_.no_data) return missing;
      return call_.is_binary && call_.outside != 0 ? 1 : call_.outside;
    }
    if (at != wanted && call_.border != "replicate") return std::nullopt;
    if (is_idl_ && spreads && !is_inner(at)) return std::nullopt;
    return image.values[(at[2] * size_[1] + at[1]) * size_[0] + at[0]];
  }

  [[nodiscard]] double if_nothing_is_left(int sign, bool saw_missing) const {
    if (saw_missing || call_.no_data) return missing;
    if (call_.is_binary) return sign < 0 ? 1 : 0;
    return range_of(call_.heights ? CKN_FLOAT32 : call_.type)[sign < 0 ? 1 : 0];
  }

  [[nodiscard]] double extreme(const Image& image, const std::vector<Member>& members,
                               const Triple& at, int sign, bool spreads) const {
    std::optional<double> best;
    if (is_idl_ && spreads) best = 0;
    bool saw_missing = false;
    for (const auto& [offset, height] : members) {
      const std::optional<double> value =
          read(image, {at[0] + offset[0], at[1] + offset[1], at[2] + offset[2]}, spreads);
      saw_missing = saw_missing || (value && std::isnan(*value));
      if (!value || std::isnan(*value)) continue;
      const double sum = rounded(*value + sign * height);
      if (!best || sign * sum > sign * *best) best = sum;
    }
    if (!best) return if_nothing_is_left(sign, saw_missing);
    return is_idl_ && call_.heights ? std::max(0.0, *best) : *best;
  }

  /// `sign` is -1 for the minimum; `direction` is -1 to mirror the mask.
  [[nodiscard]] Image filter(const Image& image, const Image& mask, int sign, int direction,
                             bool spreads = false) const {
    std::vector<Member> members;
    const Triple origin = origin_of(mask, call_);
    for (std::int64_t number = 0; number < std::ssize(mask.values); ++number) {
      Triple at = position_of(number, extents_of(mask));
      for (int axis = 0; axis < 3; ++axis) at[axis] = direction * (at[axis] - origin[axis]);
      const double height = call_.heights ? call_.heights->values[number] : 0;
      if (mask.values[number] != 0) members.push_back({at, height});
    }
    Image result(image.shape);
    for (std::int64_t number = 0; number < std::ssize(image.values); ++number) {
      const Triple at = position_of(number, size_);
      if (is_idl_ && !spreads && !is_inner(at)) continue;
      result.values[number] = extreme(image, members, at, sign, spreads);
    }
    return result;
  }

  const Call& call_;
  Triple size_;
  bool is_idl_;
};

Image evaluate(const std::string& operation, const Image& f, const Reference& of) {
  if (operation == "erode") return of.erode(f);
  if (operation == "dilate") return of.dilate(f);
  if (operation == "open") return of.dilate(of.erode(f));
  if (operation == "close") return of.erode(of.dilate(f));
  if (operation == "gradient") return of.subtract(of.dilate(f), of.erode(f));
  if (operation == "top-hat") return of.subtract(f, of.dilate(of.erode(f)));
  if (operation == "black-hat") return of.subtract(of.erode(of.dilate(f)), f);
  REQUIRE(operation == "hit-or-miss");
  return of.subtract(of.erode(f), of.greatest_miss(f), 0);
}

std::string option(const std::string& name, std::initializer_list<double> numbers) {
  std::ostringstream text;
  text.precision(17);
  for (const double& number : numbers)
    text << (&number == numbers.begin() ? name + "=" : ",") << number;
  return text.str();
}

cubekiln::Options options_of(const Call& call) {
  cubekiln::Options options = call.more_options;
  options.push_back("border=" + call.border);
  if (call.border == "constant") options.push_back(option("outside", {call.outside}));
  if (call.no_data) options.push_back(option("no-data", {*call.no_data}));
  if (call.is_binary) options.emplace_back("binary");
  if (!call.reflects) options.emplace_back("reflect=off");
  if (call.keeps_no_data) options.emplace_back("keep-no-data");
  if (const auto& at = call.origin) {
    options.push_back("origin=" + std::to_string((*at)[0]) + "," + std::to_string((*at)[1]) + "," +
                      std::to_string((*at)[2]));
  }
  return options;
}

}  // namespace

std::array<double, 2> range_of(ckn_dtype type) {
  if (type == CKN_UINT8) return {0, 255};
  if (type == CKN_INT16) return {-32768, 32767};
  if (type == CKN_UINT16) return {0, 65535};
  if (type == CKN_INT32) return {-2147483648.0, 2147483647.0};
  if (type == CKN_UINT32) return {0, 4294967295.0};
  return {-infinity, infinity};
}

/// What stands for a missing result.
double mark_of(const Call& call, bool subtracts) {
  const bool is_real = call.type == CKN_FLOAT32;
  if (call.no_data != 0 || !(subtracts || (is_real && call.heights)))
    return call.no_data.value_or(is_real ? missing : 0);
  if (is_real) return missing;
  const auto [least, most] = range_of(call.type);
  return least < 0 ? least : most;
}

Image expected(const std::string& operation, const Image& image, const Call& call) {
  Image f = image;
  for (double& value : f.values) {
    if (value == call.no_data) value = missing;
    if (call.is_binary && !std::isnan(value)) value = value != 0 ? 1 : 0;
  }
  Image result = evaluate(operation, f, Reference(call, extents_of(image)));
  const auto [least, most] = range_of(call.type);
  const bool is_real = call.type == CKN_FLOAT32;
  const bool subtracts =
      operation == "gradient" || operation == "hit-or-miss" || operation.ends_with("-hat");
  const double mark = mark_of(call, subtracts);
  const double step = mark > 0 ? -1 : 1;
  const double beside =
      is_real ? std::nextafterf(static_cast<float>(mark), static_cast<float>(step * infinity))
              : mark + step;
  for (std::size_t at = 0; at < result.values.size(); ++at) {
    double& value = result.values[at];
    value = std::clamp(value, least, most);
    if (call.no_data && value == mark && (subtracts || call.heights)) value = beside;
    if (std::isnan(value)) value = mark;
    if (call.keeps_no_data && std::isnan(f.values[at]))
      value = std::isnan(image.values[at]) ? missing : mark;
  }
  return result;
}

cubekiln::Array stored_as(ckn_dtype type, const Image& image) {
  cubekiln::Array stored = context().allocate(cubekiln::layout(type, image.shape));
  context().copy(image, stored);
  return stored;
}

Image computed(const std::string& operation, const Image& image, const Call& call) {
  cubekiln::Array stored = stored_as(call.type, image);
  if (call.starts_on_device && on_gpu()) stored = copied_to(CKN_DEVICE, stored);
  cubekiln::Arguments arguments{{"image", stored}};
  if (!call.mask.values.empty()) arguments.emplace_back("element", call.mask);
  if (call.heights) arguments.emplace_back("heights", *call.heights);
  if (call.miss) arguments.emplace_back("miss", *call.miss);
  return result_of<double>(operation, "filtered", arguments, options_of(call));
}

int differences(const Image& a, const Image& b) {
  REQUIRE(a.values.size() == b.values.size());
  int count = 0;
  for (std::size_t at = 0; at < a.values.size(); ++at) {
    const bool both_nan = std::isnan(a.values[at]) && std::isnan(b.values[at]);
    count += both_nan || a.values[at] == b.values[at] ? 0 : 1;
  }
  return count;
}

std::int64_t Dice::between(std::int64_t least, std::int64_t most) {
  return least +
         static_cast<std::int64_t>(engine_() % static_cast<std::uint64_t>(most - least + 1));
}

Image Dice::image(ckn_dtype type, const cubekiln::Shape& shape) {
  const auto [least, most] = range_of(type);
  // Ramps keep a large element from finding the same extreme everywhere.
  const std::array slopes{between(-9, 9), between(-9, 9), between(-9, 9)};
  Image image(shape);
  for (std::int64_t number = 0; number < std::ssize(image.values); ++number) {
    const Triple at = position_of(number, extents_of(image));
    double level = static_cast<double>(between(-400, 400)) / 1000;
    for (int axis = 0; axis < 3; ++axis) {
      level += std::sin(static_cast<double>(slopes[axis] * at[axis]) / 300 + axis) / 5;
    }
    double& value = image.values[number];
    value = type == CKN_FLOAT32 ? static_cast<float>(level * 100)
                                : std::round(least + (most - least) * (level + 1) / 2);
    if (one_in(3000)) value = one_in(2) ? least : most;
  }
  return image;
}

Image Dice::mask(const cubekiln::Shape& shape) {
  Image mask(shape);
  const Triple size = extents_of(mask);
  const auto kind = between(0, 3);
  const Triple cut{between(0, size[0]), between(0, size[1]), between(0, size[2])};
  for (std::int64_t number = 0; number < std::ssize(mask.values); ++number) {
    const Triple at = position_of(number, size);
    double radius = 0;
    for (int axis = 0; axis < 3; ++axis) {
      radius +=
          std::pow(static_cast<double>(2 * at[axis] + 1) / static_cast<double>(size[axis]) - 1, 2);
    }
    const std::array is_member{true, one_in(2), at[0] >= cut[0] || at[1] < cut[1], radius <= 1};
    mask.values[number] = is_member[kind] ? 1 : 0;
  }
  mask.values[between(0, std::ssize(mask.values) - 1)] = 7;
  return mask;
}

Image Dice::heights(ckn_dtype type, const cubekiln::Shape& shape) {
  Image heights(shape);
  const double step = type == CKN_FLOAT32 ? 0.37 : std::round(range_of(type)[1] / 200);
  for (double& height : heights.values) {
    height = static_cast<float>(step * static_cast<double>(between(1, 60) * pick({-1, 1, 1})));
  }
  return heights;
}

}  // namespace test::morphology
