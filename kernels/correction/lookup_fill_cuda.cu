#include "core/cuda_check.hpp"
#include "kernels/correction/lookup_fill.hpp"

namespace ckn::correction {
namespace {

constexpr int block_pixels = 128;
constexpr Index levels_per_thread = 8;

template <class Stored>
__global__ void fill_kernel(const Spectra<Stored, 4> radiance, const FillRule rule,
                            const View<float, 4> out) {
  const Index pixel = Index{blockIdx.x} * block_pixels + threadIdx.x;
  const Index first = blockIdx.y * levels_per_thread;
  if (pixel < out.shape[0] * out.shape[3])
    blank_if_fill(radiance, rule, out, pixel,
                  {first, min(first + levels_per_thread, out.shape[2])});
}

}  // namespace

void blank_fill(Cuda& cuda, const Lookup& job, const FillRule& rule) {
  const View<float, 4>& out = job.reflectance;
  const dim3 grid(ceil_div(out.shape[0] * out.shape[3], block_pixels),
                  ceil_div(out.shape[2], levels_per_thread));
  std::visit(
      [&](const auto& radiance) {
        fill_kernel<<<grid, block_pixels, 0, cuda.stream()>>>(radiance, rule, out);
      },
      job.radiance);
  check_launch("start the search for fill");
}

}  // namespace ckn::correction
