#include "engine/context.hpp"

#include <cstddef>

#include "core/error.hpp"

namespace ckn {

Context::Claim::Claim(Context& context) : context_(context) {
  if (context.claimed_.exchange(true)) {
    fail(Status::bad_usage,
         "context: it is busy with another job; close that job, or give each thread a context");
  }
}

Context::Claim::~Claim() {
  // Enough for the next call's slabs, while a one-off large job does not keep the machine's memory.
  constexpr Index kept_bytes = 512 * mib;
  context_.cpu.pool().trim(kept_bytes);
  for (const auto& [ordinal, cuda] : context_.devices_) {
    cuda->pool().trim(kept_bytes);
    cuda->pinned_pool().trim(kept_bytes);
  }
  context_.claimed_ = false;
}

Cuda& Context::cuda(int ordinal) {
  auto found = devices_.find(ordinal);
  if (found == devices_.end())
    found = devices_.emplace(ordinal, std::make_unique<Cuda>(ordinal)).first;
  found->second->use_stream(callers_stream);
  return *found->second;
}

void Context::wait_for_devices() const {
  for (const auto& [ordinal, cuda] : devices_) {
    const Cuda::Selection selection(ordinal);
    cuda->synchronize();
  }
}

Files& Context::files() const { return load_file_module(isolate_libraries); }

Cuda* Context::home_of(Array& array, std::string_view name) {
  if (array.on_host()) {
    if (has_started_cuda() && Cuda::device_of(array.data)) {
      fail(Status::bad_data, "{}: the array is marked as host memory, but is on a CUDA device",
           name);
    }
    if (has_started_cuda() && Cuda::is_pinned(array.data)) array.memory = Memory::pinned;
    return nullptr;
  }
  Cuda& home = cuda(array.device);
  const std::byte* last = static_cast<std::byte*>(array.data) + array.span_bytes() - 1;
  if (Cuda::device_of(array.data) != array.device || Cuda::device_of(last) != array.device) {
    fail(Status::bad_data,
         "{}: expected {} in the memory of CUDA device {}, but it is not all there", name,
         array.layout.text(), array.device);
  }
  return &home;
}

}  // namespace ckn
