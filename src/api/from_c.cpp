#include "api/from_c.hpp"

#include <algorithm>
#include <cstdint>

namespace ckn {
namespace {

constexpr int max_arguments = 64;
constexpr double max_addressable_bytes = 0x1p56;

template <class List>
bool is_zero(const List& list) {
  return std::ranges::all_of(list, [](auto item) { return item == decltype(item){}; });
}

void take_strides(const ckn_array& given, std::string_view name, Array& array) {
  if (is_zero(std::span(given.stride, given.rank))) return;
  double reach = 0;
  for (int at = 0; at < given.rank; ++at) {
    if (given.shape[at] == 1) continue;  // its stride means nothing; the contiguous one will do
    if (given.stride[at] < 0) {
      fail(Status::bad_data, "{}: got stride {} on axis {}, expected 0 or more", name,
           given.stride[at], at);
    }
    array.strides[at] = given.stride[at];
    reach += static_cast<double>(given.stride[at]) * static_cast<double>(given.shape[at]);
  }
  if (reach > max_addressable_bytes) fail(Status::bad_data, "{}: its strides are too large", name);
}

}  // namespace

Array array_shape_from_c(const ckn_array& array, std::string_view name) {
  const std::optional<DType> type = dtype_from_code(array.dtype);
  if (!type) {
    fail(Status::bad_data, "{}: got type code {}, expected an integer or real type (1-5, 12-15)",
         name, array.dtype);
  }
  if (array.rank < 0 || array.rank > max_rank) {
    fail(Status::bad_data, "{}: got rank {}, expected 0 to {}", name, array.rank, max_rank);
  }
  if (array.memory < CKN_HOST || array.memory > CKN_PINNED) {
    fail(Status::bad_data, "{}: got memory kind {}, expected CKN_HOST, CKN_DEVICE or CKN_PINNED",
         name, array.memory);
  }
  if (!is_zero(array.reserved))
    fail(Status::bad_data, "{}: its reserved fields must be zero", name);

  Layout layout(*type, {});
  auto bytes = static_cast<double>(size_of(*type));
  for (int at = 0; at < std::max(array.rank, 1); ++at) {
    const Index extent = at < array.rank ? array.shape[at] : 1;
    if (extent < 1) {
      fail(Status::bad_data, "{}: got length {} on axis {}, expected 1 or more", name, extent, at);
    }
    layout.append({static_cast<Axis>(at), extent});
    bytes *= static_cast<double>(extent);
  }
  if (bytes > max_addressable_bytes) {
    fail(Status::bad_data, "{}: got {}, which is too large to address", name, layout.text());
  }
  return Array::dense(nullptr, layout, static_cast<Memory>(array.memory), array.device);
}

Array array_from_c(const ckn_array& array, std::string_view name) {
  Array result = array_shape_from_c(array, name);
  if (array.data == nullptr) fail(Status::bad_data, "{}: its data is a null pointer", name);
  if (reinterpret_cast<std::uintptr_t>(array.data) % size_of(result.type()) != 0) {
    fail(Status::bad_data, "{}: its data is not aligned for {}", name, name_of(result.type()));
  }
  result.data = array.data;
  take_strides(array, name, result);
  return result;
}

std::vector<Argument> arguments_from_c(const ckn_argument* arguments, int count) {
  if (count < 0 || count > max_arguments) {
    fail(Status::bad_usage, "argument_count: got {}, expected 0 to {}", count, max_arguments);
  }
  if (count > 0) required(arguments, "arguments");
  std::vector<Argument> list;
  list.reserve(count);
  for (const ckn_argument& given : std::span(arguments, count)) {
    Argument& argument = list.emplace_back();
    argument.name = required(given.name, "an argument's name");
    if (!is_zero(given.reserved)) {
      fail(Status::bad_usage, "{}: its reserved fields must be null", argument.name);
    }
    if (given.array != nullptr) argument.array = array_from_c(*given.array, argument.name);
    if (given.path != nullptr) argument.path = given.path;
    argument.gdal_dataset = given.gdal_dataset;
  }
  return list;
}

std::vector<GivenOption> options_from_c(const char* const* options) {
  constexpr std::size_t usual_most = 8;
  std::vector<GivenOption> list;
  list.reserve(usual_most);
  for (; options != nullptr && *options != nullptr; ++options) {
    list.push_back(GivenOption::parse(*options));
  }
  return list;
}

ckn_array array_to_c(const Array& array) {
  ckn_array result{.data = array.data,
                   .dtype = static_cast<std::int32_t>(array.type()),
                   .rank = array.layout.rank(),
                   .memory = static_cast<std::int32_t>(array.memory),
                   .device = array.device};
  for (int at = 0; at < result.rank; ++at) {
    result.shape[at] = array.layout[at].extent;
    result.stride[at] = array.strides[at];
  }
  return result;
}

}  // namespace ckn
