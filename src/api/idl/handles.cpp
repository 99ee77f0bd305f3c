#include "api/idl/handles.hpp"

#include "core/error.hpp"

namespace ckn::idl {

Index Handles::allocate(const Layout& layout, const Cuda* device) {
  OwnedArray array;
  if (device == nullptr) {
    array = host_pool_.take(layout);
  } else {
    const int ordinal = device->ordinal();
    const Cuda::Selection selection(ordinal);
    const auto pool = device_pools_.try_emplace(ordinal, Cuda::allocator(Memory::device, ordinal));
    array = pool.first->second.take(layout);
  }
  arrays_.emplace(++latest_number_, std::move(array));
  return latest_number_;
}

void Handles::free(Index number) {
  constexpr Index kept_bytes = 256 * mib;  // room for the lookup of one line of most sensors
  arrays_.erase(number);
  host_pool_.trim(kept_bytes);
  for (auto& [ordinal, pool] : device_pools_) pool.trim(kept_bytes);
}

const Array& Handles::array(Index number, std::string_view name) const {
  const auto found = arrays_.find(number);
  if (found == arrays_.end())
    fail(Status::bad_usage, "{}: handle {} is stale; its array has been freed", name, number);
  return found->second;
}

}  // namespace ckn::idl
