#include <algorithm>
#include <cub/block/block_reduce.cuh>
#include <numeric>

#include "core/cuda_check.hpp"
#include "kernels/geometry/heights.hpp"

namespace ckn::geometry {
namespace {

constexpr int block_threads = 1024;
constexpr int line_threads = 64;
constexpr int block_lines = block_threads / line_threads;

/// Each block leaves its own tally in pinned memory, which spares a copy.
__global__ void __launch_bounds__(block_threads)
    tally_kernel(const View<const float, 2> metres, HeightTally* of_blocks) {
  HeightTally tally;
  for (Index line = blockIdx.x * block_lines + threadIdx.x / line_threads; line < metres.shape[1];
       line += gridDim.x * block_lines) {
#pragma unroll 4
    for (Index sample = threadIdx.x % line_threads; sample < metres.shape[0];
         sample += line_threads) {
      tally.add(metres(sample, line));
    }
  }
  using Reduce = cub::BlockReduce<HeightTally, block_threads>;
  __shared__ Reduce::TempStorage scratch;
  tally = Reduce(scratch).Sum(tally);
  if (threadIdx.x == 0) of_blocks[blockIdx.x] = tally;
}

}  // namespace

HeightTally tally_heights(Cuda& cuda, const View<const float, 2>& metres) {
  const Index max_blocks = cuda.facts().multiprocessors;
  const Index blocks = std::min(ceil_div(metres.shape[1], block_lines), max_blocks);
  const Buffer buffer = cuda.pinned_pool().take(bytes_of<HeightTally>(max_blocks));
  auto* of_blocks = buffer.data<HeightTally>();
  tally_kernel<<<blocks, block_threads, 0, cuda.stream()>>>(metres, of_blocks);
  check_launch("start the survey of heights");
  cuda.synchronize();
  return std::accumulate(of_blocks, of_blocks + blocks, HeightTally{});
}

}  // namespace ckn::geometry
