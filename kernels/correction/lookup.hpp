#pragma once

#include <utility>

#include "core/cpu.hpp"
#include "core/cuda.hpp"
#include "kernels/correction/forward_model.hpp"
#include "kernels/correction/spectra.hpp"

namespace ckn::correction {

/// The most that one call may be given.
inline constexpr Index max_lookup_bands = Index{1} << 24;
inline constexpr Index max_lookup_values_per_plane = Index{1} << 30;  ///< bands × samples or lines

/// With D = radiance - path radiance, T the transmitted radiance and S the spherical albedo, both
/// are E / (1 + E S).
enum class Formula : std::uint8_t {
  physical,    ///< E = D / T, so D / (T + D S)
  reciprocal,  ///< E = T / D, so T / (D + T S)
};

/// One view for each term, [band, level], all with the same strides.
struct Atmosphere {
  View<const float, 2> path_radiance;
  View<const float, 2> transmitted_radiance;
  View<const float, 2> spherical_albedo;

  [[nodiscard]] CKN_HD Terms at(Index band, Index level) const {
    return {path_radiance(band, level), usable_transmitted(transmitted_radiance(band, level)),
            spherical_albedo(band, level)};
  }
};

struct Lookup {
  AnySpectra<4> radiance;  ///< [sample, band, level, line]; stride 0 if it has no levels
  Atmosphere atmosphere;
  View<float, 4> reflectance;  ///< [sample, band, level, line]
  bool bands_are_fastest;      ///< in both arrays; otherwise samples are
  Formula formula;
};

/// The same job as one long line, if each line goes on from the one before. That is so in BSQ,
/// whose rows would otherwise be short, and far apart.
inline Lookup with_lines_joined(const Lookup& job) {
  const auto [samples, bands, levels, lines] = job.reflectance.shape;
  const auto join = [](auto& view) {
    const bool goes_on = view.stride[3] == view.shape[0] * view.stride[0];
    view.shape[0] *= std::exchange(view.shape[3], 1);
    return goes_on;
  };
  Lookup joined = job;
  const bool can_join = samples * lines * bands <= max_lookup_values_per_plane &&
                        join(joined.reflectance) &&
                        std::visit([&](auto& in) { return join(in.values); }, joined.radiance);
  return can_join ? joined : job;
}

/// Every pixel's reflectance in every band at every level. What is not finite becomes NaN.
void lookup(Cpu& cpu, const Lookup& job);
void lookup(Cuda& cuda, const Lookup& job);

}  // namespace ckn::correction
