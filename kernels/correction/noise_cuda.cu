#include "core/cuda_check.hpp"
#include "kernels/common/address.cuh"
#include "kernels/correction/noise.hpp"

namespace ckn::correction {
namespace {

constexpr int block_threads = 128;
constexpr int rows_per_thread = 16;

/// A row is a spectrum where bands are fastest, and else one band of a line. A thread takes the
/// same place in rows that lie `apart`, so that neighbours in a warp are neighbours in memory.
template <bool BandsAreFastest>
__global__ void __launch_bounds__(block_threads)
    noise_kernel(const AddNoise job, unsigned apart, unsigned blocks_per_line) {
  constexpr int across = BandsAreFastest ? 0 : 2;
  const unsigned line = blockIdx.x / blocks_per_line;
  const unsigned thread = (blockIdx.x - line * blocks_per_line) * block_threads + threadIdx.x;
  const auto length = static_cast<unsigned>(job.radiance.shape[2 - across]);
  const unsigned row = thread / length;
  if (row >= apart) return;
  const unsigned rows = (static_cast<unsigned>(job.radiance.shape[across]) - 1 - row) / apart + 1;
  Index sample = BandsAreFastest ? row : thread % length;
  Index band = BandsAreFastest ? thread % length : row;
  const Index step = apart * job.radiance.stride[across];

  float values[rows_per_thread];
  float* target = &job.radiance(sample, line, band);
  const float* source = target;
#pragma unroll
  for (int k = 0; k < rows_per_thread; ++k, source = advanced(source, step)) {
    if (k < rows) values[k] = __ldcg(source);
  }
  const LineNoise noise(job, line);
  NoiseModel model = job.models[band];
#pragma unroll
  for (int k = 0; k < rows_per_thread; ++k, target = advanced(target, step)) {
    if (k == rows) break;
    if (!BandsAreFastest) model = job.models[band];
    __stwb(target, noise.added_to(values[k], model, sample, band));
    (BandsAreFastest ? sample : band) += apart;
  }
}

}  // namespace

void add_noise(Cuda& cuda, const AddNoise& job) {
  const auto [samples, lines, bands] = job.radiance.shape;
  const Index apart = ceil_div(job.bands_are_fastest ? samples : bands, rows_per_thread);
  const Index blocks_per_line =
      ceil_div(apart * (job.bands_are_fastest ? bands : samples), block_threads);
  auto* kernel = job.bands_are_fastest ? noise_kernel<true> : noise_kernel<false>;
  kernel<<<lines * blocks_per_line, block_threads, 0, cuda.stream()>>>(job, apart, blocks_per_line);
  check_launch("start adding noise");
}

}  // namespace ckn::correction
