#pragma once

#include <cmath>
#include <cstdint>

#include "core/cpu.hpp"
#include "core/cuda.hpp"
#include "kernels/common/scalar.hpp"

namespace ckn::geometry {

/// Heights beyond these are fill.
inline constexpr float min_height_m = -500;
inline constexpr float max_height_m = 9000;

/// What some pixels of a DEM hold. It does not depend on their order, since the sum is whole.
struct HeightTally {
  static constexpr float units_per_metre = 65536;

  std::int64_t valid = 0;
  std::int64_t strange = 0;  ///< neither valid nor NaN
  std::int64_t sum = 0;
  float min_m = max_height_m;
  float max_m = min_height_m;
  /// The greatest height that is too great for metres, and is no likely fill; else 0.
  float in_feet = 0;

  CKN_HD void add(float metres) {
    constexpr float usual_fill = 9999;
    constexpr float highest_in_feet = 30000;
    const bool is_valid = metres >= min_height_m && metres <= max_height_m;
    const bool is_in_feet =
        metres > max_height_m && metres < highest_in_feet && metres != usual_fill;
    valid += is_valid ? 1 : 0;
    strange += is_valid || std::isnan(metres) ? 0 : 1;
    sum += static_cast<int>((is_valid ? metres : 0) * units_per_metre);
    min_m = lesser(min_m, is_valid ? metres : max_height_m);
    max_m = greater(max_m, is_valid ? metres : min_height_m);
    in_feet = greater(in_feet, is_in_feet ? metres : 0.0F);
  }

  CKN_HD friend HeightTally operator+(const HeightTally& one, const HeightTally& other) {
    return {one.valid + other.valid,
            one.strange + other.strange,
            one.sum + other.sum,
            lesser(one.min_m, other.min_m),
            greater(one.max_m, other.max_m),
            greater(one.in_feet, other.in_feet)};
  }
};

/// `metres` is [sample, line]. On CUDA it waits for the result.
HeightTally tally_heights(Cpu& cpu, const View<const float, 2>& metres);
HeightTally tally_heights(Cuda& cuda, const View<const float, 2>& metres);

}  // namespace ckn::geometry
