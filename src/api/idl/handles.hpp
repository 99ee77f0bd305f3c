#pragma once

#include <map>
#include <string_view>

#include "core/cuda.hpp"

namespace ckn::idl {

/// The arrays behind IDL's handles, by numbers that are never reused, so that stale ones are known.
///
/// A loop frees and allocates the same sizes over and over, which would cost it more than its
/// kernels, so some freed memory is kept. The pools are apart from the context's, since a handle
/// counts toward no job's memory.
class Handles {
 public:
  /// On that device, or else on the host.
  Index allocate(const Layout& layout, const Cuda* device);
  void free(Index number);

  /// `name` is the argument's, for the message if the handle is stale.
  [[nodiscard]] const Array& array(Index number, std::string_view name) const;

 private:
  MemoryPool host_pool_{MemoryPool::host_allocator()};
  std::map<int, MemoryPool> device_pools_;
  std::map<Index, OwnedArray> arrays_;
  Index latest_number_ = 0;
};

}  // namespace ckn::idl
