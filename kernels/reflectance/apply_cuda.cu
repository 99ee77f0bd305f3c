#include <cstdint>
#include <utility>

#include "core/cuda_check.hpp"
#include "kernels/reflectance/apply.hpp"

namespace ckn::reflectance {
namespace {

constexpr int block_threads = 256;

template <Direction direction, bool HasHeights, class Out>
__device__ void apply_to_value(float value, const Cell& cell, int band_offset, Out* target) {
  Out result;
  store(through_atmosphere<direction>(value, cell.terms<HasHeights>(band_offset).value), result);
  __stcs(target, result);
}

constexpr int loads_in_flight = 7;
constexpr int bands_a_thread = 5 * loads_in_flight;

/// BIL and BSQ: a thread takes a run of one pixel's bands.
template <Direction direction, bool HasHeights, class Stored, class Out>
__global__ void __launch_bounds__(block_threads)
    apply_along_samples(const Spectra<Stored, 3> in, const View<Out, 3> out, const TermGrid terms,
                        const View<const Place, 2> places) {
  const unsigned pixel = blockIdx.x * block_threads + threadIdx.x;
  const unsigned line = pixel / static_cast<unsigned>(places.shape[0]);
  const unsigned sample = pixel - line * static_cast<unsigned>(places.shape[0]);
  if (line >= places.shape[1]) return;
  const auto first = static_cast<int>(blockIdx.y * bands_a_thread);
  int left = min(bands_a_thread, static_cast<int>(out.shape[2]) - first);

  const Cell cell(terms, places(sample, line));
  const Stored* source = &in.values(sample, line, first);
  Out* target = &out(sample, line, first);
  int offset = first * terms.band_stride;
  const auto load_next = [&] {
    return __ldcs(std::exchange(source, source + in.values.stride[2]));
  };
  const auto store_next = [&](Stored stored) {
    apply_to_value<direction, HasHeights>(in.calibration(stored), cell, offset, target);
    target += out.stride[2];
    offset += terms.band_stride;
  };

  for (; left > loads_in_flight; left -= loads_in_flight) {
    Stored stored[loads_in_flight];
#pragma unroll
    for (Stored& value : stored) value = load_next();
#pragma unroll
    for (const Stored value : stored) store_next(value);
  }
  Stored rest[loads_in_flight];
#pragma unroll
  for (int i = 0; i < loads_in_flight; ++i) {
    if (i < left) rest[i] = load_next();
  }
#pragma unroll
  for (int i = 0; i < loads_in_flight; ++i) {
    if (i < left) store_next(rest[i]);
  }
}

constexpr int values_a_thread = 8;
constexpr int values_a_run = values_a_thread * block_threads;

/// BIP: a block takes a run of a line's values wherever its pixels begin. A warp for each pixel
/// would straddle cache lines, as a spectrum seldom fills whole ones, and take 15% longer.
template <Direction direction, bool HasHeights, class Stored, class Out>
__global__ void __launch_bounds__(block_threads)
    apply_along_bands(const Spectra<Stored, 3> in, const View<Out, 3> out, const TermGrid terms,
                      const View<const Place, 2> places, unsigned runs_a_line) {
  const unsigned line = blockIdx.x / runs_a_line;
  const auto first = std::uint64_t{blockIdx.x - line * runs_a_line} * values_a_run + threadIdx.x;
  const auto samples = static_cast<unsigned>(out.shape[0]);
  const auto bands = static_cast<unsigned>(out.shape[2]);

  unsigned sample[values_a_thread] = {static_cast<unsigned>(first / bands)};
  unsigned band[values_a_thread] = {static_cast<unsigned>(first) - sample[0] * bands};
#pragma unroll
  for (int i = 1; i < values_a_thread; ++i) {
    const unsigned ahead = band[i - 1] + block_threads % bands;
    sample[i] = sample[i - 1] + block_threads / bands + (ahead >= bands ? 1 : 0);
    band[i] = ahead >= bands ? ahead - bands : ahead;
  }
  Stored stored[values_a_thread];
#pragma unroll
  for (int i = 0; i < values_a_thread; ++i) {
    if (sample[i] < samples) stored[i] = __ldcs(&in.values(sample[i], line, band[i]));
  }
#pragma unroll
  for (int i = 0; i < values_a_thread; ++i) {
    if (sample[i] >= samples) return;
    apply_to_value<direction, HasHeights>(
        in.calibration(stored[i]), Cell(terms, places(sample[i], line)),
        static_cast<int>(band[i]) * terms.band_stride, &out(sample[i], line, band[i]));
  }
}

template <Direction direction, bool HasHeights, class Stored, class Out>
void launch_for_layout(Cuda& cuda, const Apply& job, const Spectra<Stored, 3>& in,
                       const View<Out, 3>& out) {
  if (job.bands_are_fastest) {
    const Index runs_a_line = ceil_div(out.shape[0] * out.shape[2], values_a_run);
    apply_along_bands<direction, HasHeights>
        <<<runs_a_line * out.shape[1], block_threads, 0, cuda.stream()>>>(in, out, job.terms,
                                                                          job.places, runs_a_line);
  } else {
    const dim3 grid(ceil_div(job.places.size(), block_threads),
                    ceil_div(out.shape[2], bands_a_thread));
    apply_along_samples<direction, HasHeights>
        <<<grid, block_threads, 0, cuda.stream()>>>(in, out, job.terms, job.places);
  }
  check_launch("start the correction");
}

template <Direction direction, class Stored, class Out>
void launch(Cuda& cuda, const Apply& job, const Spectra<Stored, 3>& in, const View<Out, 3>& out) {
  job.terms.heights > 1 ? launch_for_layout<direction, true>(cuda, job, in, out)
                        : launch_for_layout<direction, false>(cuda, job, in, out);
}

}  // namespace

void apply(Cuda& cuda, const Apply& job) {
  std::visit(
      [&](const auto& in) {
        if (job.direction == Direction::to_radiance) {
          launch<Direction::to_radiance>(cuda, job, in, std::get<View<float, 3>>(job.out));
        } else {
          std::visit(
              [&](const auto& out) { launch<Direction::to_reflectance>(cuda, job, in, out); },
              job.out);
        }
      },
      job.in);
}

}  // namespace ckn::reflectance
