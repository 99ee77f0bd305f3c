#include "kernels/correction/lookup_fill.hpp"

namespace ckn::correction {

void blank_fill(Cpu& cpu, const Lookup& job, const FillRule& rule) {
  const View<float, 4>& out = job.reflectance;
  const auto blank = [&](const auto& radiance) {
    cpu.parallel_for(out.shape[0] * out.shape[3], 256, [&](Range pixels) {
      for (Index pixel = pixels.begin; pixel < pixels.end; ++pixel)
        blank_if_fill(radiance, rule, out, pixel, {0, out.shape[2]});
    });
  };
  std::visit(blank, job.radiance);
}

}  // namespace ckn::correction
