#pragma once

#include "core/cpu.hpp"
#include "core/cuda.hpp"
#include "kernels/correction/forward_model.hpp"
#include "kernels/correction/spectra.hpp"

namespace ckn::correction {

/// The most that one call may be given.
inline constexpr Index max_lookup_lines = 65535;
inline constexpr Index max_lookup_bands = Index{1} << 24;
inline constexpr Index max_lookup_values_per_plane = Index{1} << 30;  ///< samples times bands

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

/// Every pixel's reflectance in every band at every level. What is not finite becomes NaN.
void lookup(Cpu& cpu, const Lookup& job);
void lookup(Cuda& cuda, const Lookup& job);

}  // namespace ckn::correction
