#include "core/cuda_check.hpp"
#include "kernels/common/warp.cuh"
#include "kernels/correction/noise.hpp"

namespace ckn::correction {
namespace {

constexpr int block_warps = 8;
constexpr int values_per_thread = 4;

/// A warp takes a row: a spectrum where bands are fastest, and else one band of a line.
template <bool BandsAreFastest>
__global__ void __launch_bounds__(block_warps* warp_threads) noise_kernel(const AddNoise job) {
  constexpr int along = BandsAreFastest ? 2 : 0;
  const Index number = Index{blockIdx.x} * block_warps + threadIdx.y;
  const Index line = number / job.radiance.shape[2 - along];
  if (line >= job.radiance.shape[1]) return;
  const auto row = static_cast<int>(number - line * job.radiance.shape[2 - along]);
  const auto length = static_cast<int>(job.radiance.shape[along]);
  float* start = &job.radiance(0, line, 0) + row * job.radiance.stride[2 - along];
  const LineNoise noise(job, line);
  for (int first = threadIdx.x; first < length; first += values_per_thread * warp_threads) {
    float values[values_per_thread];
#pragma unroll
    for (int k = 0, at = first; k < values_per_thread; ++k, at += warp_threads) {
      if (at < length) values[k] = start[at * job.radiance.stride[along]];
    }
#pragma unroll
    for (int k = 0, at = first; k < values_per_thread; ++k, at += warp_threads) {
      if (at >= length) break;
      const int band = BandsAreFastest ? at : row;
      start[at * job.radiance.stride[along]] =
          noise.added_to(values[k], job.models[band], BandsAreFastest ? row : at, band);
    }
  }
}

}  // namespace

void add_noise(Cuda& cuda, const AddNoise& job) {
  const Index rows = job.radiance.shape[1] * job.radiance.shape[job.bands_are_fastest ? 0 : 2];
  auto* kernel = job.bands_are_fastest ? noise_kernel<true> : noise_kernel<false>;
  kernel<<<ceil_div(rows, block_warps), dim3(warp_threads, block_warps), 0, cuda.stream()>>>(job);
  check_launch("start adding noise");
}

}  // namespace ckn::correction
