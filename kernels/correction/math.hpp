#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>

#include "core/index.hpp"

namespace ckn::correction {

inline constexpr float no_data = std::numeric_limits<float>::quiet_NaN();

/// Within two units in the last place, which on a GPU is several times cheaper than `/`.
CKN_HD float quick_divide(float top, float bottom) {
#ifdef __CUDA_ARCH__
  float inverse;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(bottom));
  return top * inverse;
#else
  return top / bottom;
#endif
}

CKN_HD double quick_divide(double top, double bottom) { return top / bottom; }

/// 0 for what is not positive.
CKN_HD float quick_root(float x) {
  x = x > 0 ? x : 0;
#ifdef __CUDA_ARCH__
  asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
#else
  return std::sqrt(x);
#endif
}

/// For positive, normal numbers. Unlike std::log, the host's version vectorises.
CKN_HD float quick_log(float x) {
  constexpr float ln_2 = std::numbers::ln2_v<float>;
#ifdef __CUDA_ARCH__
  asm("lg2.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x * ln_2;
#else
  constexpr std::int32_t root_half_bits = 0x3f3504f3;
  const auto bits = std::bit_cast<std::int32_t>(x);
  const std::int32_t exponent = (bits - root_half_bits) >> 23;
  const auto mantissa = std::bit_cast<float>(bits - (exponent << 23));
  const float s = (mantissa - 1) / (mantissa + 1);  // ln(m) = 2 atanh(s), and |s| < 0.172
  const float z = s * s;
  return static_cast<float>(exponent) * ln_2 +
         s * (2 + z * (2.0F / 3 + z * (2.0F / 5 + z * (2.0F / 7))));
#endif
}

}  // namespace ckn::correction
