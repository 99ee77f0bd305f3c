// The Cuda class in a build with the toolkit.

#include <algorithm>
#include <cstddef>

#include "core/copy_loops.hpp"
#include "core/cuda.hpp"
#include "core/cuda_check.hpp"
#include "core/cuda_pack.hpp"
#include "core/error.hpp"

namespace ckn {
namespace {

constexpr int oldest_compute_capability = 75;
constexpr Index longest_pitch = 2 * gib - 1;

/// For calls whose failure is an answer: the error must not surface at the next launch.
bool succeeded(cudaError_t status) {
  if (status != cudaSuccess) cudaGetLastError();
  return status == cudaSuccess;
}

cudaPointerAttributes attributes_of(const void* address) {
  cudaPointerAttributes attributes{};
  return succeeded(cudaPointerGetAttributes(&attributes, address)) ? attributes
                                                                   : cudaPointerAttributes{};
}

/// Null unless the array is in the device's own memory, or in pinned memory that is mapped to it.
void* address_for_kernels(const Array& array, int ordinal) {
  if (!array.on_host()) return array.device == ordinal ? array.data : nullptr;
  if (array.memory != Memory::pinned) return nullptr;
  const cudaPointerAttributes attributes = attributes_of(array.data);
  return attributes.type == cudaMemoryTypeHost ? attributes.devicePointer : nullptr;
}

void* allocate_on_device(Index bytes) {
  void* data = nullptr;
  return succeeded(cudaMalloc(&data, bytes)) ? data : nullptr;
}

void* allocate_pinned(Index bytes) {
  void* data = nullptr;
  return succeeded(cudaHostAlloc(&data, bytes, cudaHostAllocPortable)) ? data : nullptr;
}

void free_on_device(void* data) { succeeded(cudaFree(data)); }

void free_pinned(void* data) { succeeded(cudaFreeHost(data)); }

}  // namespace

void check(cudaError_t status, const char* action) {
  if (succeeded(status)) return;
  fail(status == cudaErrorMemoryAllocation ? Status::out_of_memory : Status::device_error,
       "CUDA failed to {}: {}", action, cudaGetErrorString(status));
}

Cuda::Selection::Selection(int ordinal) {
  int current = 0;
  check(cudaGetDevice(&current), "find the current device");
  if (current == ordinal) return;
  check(cudaSetDevice(ordinal), "select the device");
  previous_ = current;
}

Cuda::Selection::~Selection() {
  if (previous_ >= 0) succeeded(cudaSetDevice(previous_));
}

Cuda::Census Cuda::census() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (succeeded(status) && count > 0) return {.count = count};
  if (status == cudaErrorInsufficientDriver) {
    return {.why_none = fmt::format("no NVIDIA driver for CUDA {} or newer is installed",
                                    CUDART_VERSION / 1000)};
  }
  return {.why_none = cudaGetErrorString(status == cudaSuccess ? cudaErrorNoDevice : status)};
}

GpuFacts Cuda::facts_of(int ordinal) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, ordinal), "describe the device");
  return {.name = properties.name,
          .compute_capability = 10 * properties.major + properties.minor,
          .multiprocessors = properties.multiProcessorCount,
          .memory_bytes = static_cast<Index>(properties.totalGlobalMem),
          .shared_bytes_per_block = static_cast<Index>(properties.sharedMemPerBlockOptin)};
}

std::optional<int> Cuda::device_of(const void* address) {
  const cudaPointerAttributes attributes = attributes_of(address);
  const bool on_device =
      attributes.type == cudaMemoryTypeDevice || attributes.type == cudaMemoryTypeManaged;
  return on_device ? std::optional(attributes.device) : std::nullopt;
}

bool Cuda::is_pinned(const void* address) {
  return attributes_of(address).type == cudaMemoryTypeHost;
}

MemoryPool::Allocator Cuda::allocator(Memory memory, int ordinal) {
  if (memory == Memory::pinned) return {memory, ordinal, allocate_pinned, free_pinned};
  return {memory, ordinal, allocate_on_device, free_on_device};
}

Cuda::Cuda(int ordinal) : ordinal_(ordinal) {
  const Census found = census();
  if (found.count == 0) fail(Status::device_error, "no CUDA device: {}", found.why_none);
  if (ordinal < 0 || ordinal >= found.count) {
    fail(Status::device_error, "no CUDA device {}: this machine has {}, counted from 0", ordinal,
         found.count);
  }
  facts_ = facts_of(ordinal);
  if (facts_.compute_capability < oldest_compute_capability) {
    fail(Status::device_error, "CUDA device {} ({}) is sm_{}; sm_{} or newer is needed", ordinal,
         facts_.name, facts_.compute_capability, oldest_compute_capability);
  }
  const Selection selection(ordinal);
  // Blocking streams, so that our work comes after the caller's on the default stream.
  for (CUstream_st*& stream : streams_) check(cudaStreamCreate(&stream), "start the device");
}

Cuda::~Cuda() {
  for (CUstream_st* stream : streams_) succeeded(cudaStreamDestroy(stream));
}

Index Cuda::free_bytes() const {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "report its free memory");
  return static_cast<Index>(free) + pool_.idle_bytes();
}

void Cuda::copy(const Array& from, const Array& to, Queue queue) const {
  if (from.type() != to.type()) fail_unexpected_type(from.type());
  std::vector<CopyLoop> loops = copy_loops(from, to);
  if (to.layout.count() == 0) return;

  // The copy engine takes a contiguous run and one strided loop; the other loops run here.
  const Index size = size_of(to.type());
  const bool has_runs = loops[0].from_stride == 1 && loops[0].to_stride == 1;
  if (!from.on_host() && from.device == ordinal_ && (!has_runs || loops.size() > 2)) {
    if (void* target = address_for_kernels(to, ordinal_)) {
      copy_with_kernel(from.data, target, size, loops, stream(queue));
      return;
    }
  }
  if (!has_runs) loops.insert(loops.begin(), CopyLoop{});
  const Index run = loops[0].count;
  const auto engine_rows = [&](const CopyLoop& loop) {
    const auto [minimum, maximum] = std::minmax(loop.from_stride, loop.to_stride);
    return minimum >= run && maximum * size <= longest_pitch ? loop.count : 0;
  };
  std::swap(loops[1], *std::ranges::max_element(loops.begin() + 1, loops.end(), {}, engine_rows));
  const CopyLoop rows = loops[1];
  const bool strided = engine_rows(rows) > 1;

  const auto outer = std::span<const CopyLoop>(loops).subspan(strided ? 2 : 1);
  for (Index turn = 0, turns = iteration_count(outer); turn < turns; ++turn) {
    const CopyOffsets offsets = offsets_at(outer, turn);
    const std::byte* source = static_cast<std::byte*>(from.data) + offsets.from * size;
    std::byte* target = static_cast<std::byte*>(to.data) + offsets.to * size;
    check(strided
              ? cudaMemcpy2DAsync(target, rows.to_stride * size, source, rows.from_stride * size,
                                  run * size, rows.count, cudaMemcpyDefault, stream(queue))
              : cudaMemcpyAsync(target, source, run * size, cudaMemcpyDefault, stream(queue)),
          "copy an array");
  }
}

void Cuda::synchronize(Queue queue) const {
  check(cudaStreamSynchronize(stream(queue)), "finish its work");
}

}  // namespace ckn
