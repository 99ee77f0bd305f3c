#include "kernels/correction/noise.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/correction/noise_cpu.cpp"
#include <hwy/foreach_target.h>

#include "kernels/correction/squares-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ckn::correction::HWY_NAMESPACE {
namespace {

/// A row is a spectrum where bands are fastest, and else one band of a line.
HWY_FLATTEN void add_to_row(const AddNoise& job, Index row, Index line) {
  const LineNoise noise(job, line);
  const int along = job.bands_are_fastest ? 2 : 0;
  const Index length = job.radiance.shape[along];
  const Index stride = job.radiance.stride[along];
  float* start = &job.radiance(0, line, 0) + row * job.radiance.stride[2 - along];
  std::array<float, side> values{};
  std::array<NoiseModel, side> models{};
  if (!job.bands_are_fastest) models.fill(job.models[row]);
  for (Index first = 0; first < length; first += side) {
    const Index count = std::min<Index>(side, length - first);
    if (job.bands_are_fastest) std::copy_n(job.models + first, count, models.begin());
    for (Index i = 0; i < count; ++i) values[i] = start[(first + i) * stride];
    const Index sample = job.bands_are_fastest ? row : first;
    const Index band = job.bands_are_fastest ? first : row;
    const Index band_step = job.bands_are_fastest ? 1 : 0;
    for_lanes([&](Index i) HWY_ATTR {
      values[i] =
          noise.added_to(values[i], models[i], sample + i * (1 - band_step), band + i * band_step);
    });
    for (Index i = 0; i < count; ++i) start[(first + i) * stride] = values[i];
  }
}

}  // namespace

void add_noise_on_target(Cpu& cpu, const AddNoise& job) {
  const Index rows = job.radiance.shape[job.bands_are_fastest ? 0 : 2];
  const Index length = job.radiance.shape[job.bands_are_fastest ? 2 : 0];
  cpu.parallel_for(rows * job.radiance.shape[1], 16 * kib / length, [&](Range part) {
    for (Index row = part.begin; row < part.end; ++row) add_to_row(job, row % rows, row / rows);
  });
}

}  // namespace ckn::correction::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ckn::correction {

HWY_EXPORT(add_noise_on_target);

void add_noise(Cpu& cpu, const AddNoise& job) {
  HWY_DYNAMIC_DISPATCH(add_noise_on_target)(cpu, job);
}

}  // namespace ckn::correction
#endif
