#pragma once

#include <type_traits>

#include "kernels/correction/lut_patches.hpp"

namespace ckn::correction {

/// Kernels may read on to the end of a group of so many bands.
inline constexpr int patch_band_group = 32;

/// One band's terms all over one cell.
template <bool HasElevations>
class CellPatches {
 public:
  /// The corner's value and its step to the next level; then the steps of both with elevation.
  using Patch = std::conditional_t<HasElevations, float4, float2>;
  static constexpr int floats = sizeof(Patch) / sizeof(float);

  // What strides can be constants are, which spares each load an addition.
  struct ByLevel {
    static constexpr int term_stride = floats;
    static constexpr int level_stride = 3 * term_stride;
    __device__ static int offset_of(int band) { return band * LutGrid::max_levels * level_stride; }
  };
  /// Each group of bands holds one term after the other.
  struct ByBand {
    static constexpr int term_stride = patch_band_group * floats;
    __device__ static int offset_of(unsigned band) {
      return band / patch_band_group * 3 * term_stride + band % patch_band_group * floats;
    }
  };

  CellPatches() = default;
  __device__ CellPatches(const float* first, int term_stride)
      : path_(load(first)),
        transmitted_(load(first + term_stride)),
        albedo_(load(first + 2 * term_stride)) {}

  /// The slopes are per vapor level.
  [[nodiscard]] __device__ SlopedTerms terms_at(const CellPosition& at) const {
    const float2 path = line_at(path_, at);
    const float2 transmitted = line_at(transmitted_, at);
    const float2 albedo = line_at(albedo_, at);
    const auto value = [&](float2 line) { return fmaf(at.level_weight, line.y, line.x); };
    return {{value(path), value(transmitted), value(albedo)}, {path.y, transmitted.y, albedo.y}};
  }

 private:
  __device__ static Patch load(const float* patch) {
    return __ldg(reinterpret_cast<const Patch*>(patch));
  }

  __device__ static float2 line_at(float2 line, const CellPosition& /*at*/) { return line; }
  __device__ static float2 line_at(float4 patch, const CellPosition& at) {
    return {fmaf(at.elevation_weight, patch.z, patch.x),
            fmaf(at.elevation_weight, patch.w, patch.y)};
  }

  Patch path_;
  Patch transmitted_;
  Patch albedo_;
};

}  // namespace ckn::correction
