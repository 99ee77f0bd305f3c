// Squares of 16 bands by 16 pixels, in which the CPU kernels change what their vector lanes run
// along. The arithmetic stays scalar, as CUDA shares it, and the compiler vectorises it.

// Highway includes this once for each instruction set, so its guard toggles.
#if defined(CKN_SQUARES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef CKN_SQUARES_INL
#undef CKN_SQUARES_INL
#else
#define CKN_SQUARES_INL
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "kernels/correction/line_parts.hpp"
#include "kernels/correction/spectra.hpp"

HWY_BEFORE_NAMESPACE();
namespace ckn::correction::HWY_NAMESPACE {

inline constexpr int side = 16;
static_assert(run_length % side == 0);

/// `count` values at once. There is no scalar remainder, which might round differently.
template <int count = side, class Body>
HWY_INLINE void for_lanes(const Body& body) {
#pragma omp simd
  for (int lane = 0; lane < count; ++lane) body(lane);
}

/// Calls `body(i)` for each `i` below `count`, and twice for some: the last run of vectors overlaps
/// the one before, which is much cheaper than a remainder.
template <class Body>
HWY_INLINE void for_row(Index count, const Body& body) {
  if (count < run_length) {
    for (Index i = 0; i < count; ++i) body(i);
    return;
  }
  for (Index next = 0; next < count; next += run_length) {
    const Index first = std::min(next, count - run_length);
    for_lanes<run_length>([&](int lane) HWY_ATTR { body(first + lane); });
  }
}

/// The same with `body(i, i * stride)`. A dense row gets a loop of its own.
template <class Body>
HWY_INLINE void for_row(Index count, Index stride, const Body& body) {
  if (stride == 1) {
    for_row(count, [&](Index i) HWY_ATTR { body(i, i); });
  } else {
    for_row(count, [&](Index i) HWY_ATTR { body(i, i * stride); });
  }
}

template <class Stored>
HWY_INLINE void load_row(Calibration<Stored> calibration, const Stored* stored, Index count,
                         float* row, Index stride = 1) {
  for_row(count, stride, [&](Index i, Index at) HWY_ATTR { row[i] = calibration(stored[at]); });
}

namespace shuffles {

// The compiler's own vectors, since Highway's baseline may have one lane.
inline constexpr int block = 4;  // lanes that x86 shuffles most cheaply
inline constexpr int width = std::clamp<int>(HWY_LANES(float), block, side);
using Register = float __attribute__((vector_size(width * sizeof(float))));

/// In each `span` of lanes, interleaves the `unit`s of one half of each register.
template <int unit, int span, int half, int... lane>
HWY_INLINE Register zipped(Register one, Register other, std::integer_sequence<int, lane...>) {
  constexpr auto source = [](int at) {
    return (at / span * span + half * span / 2 + at % span / (2 * unit) * unit + at % unit) % width;
  };
  return Register{(lane / unit % 2 == 0 ? one : other)[source(lane)]...};
}

/// Transposes the `unit`s within each `span` of lanes, among registers that are `unit` apart.
template <int unit, int span>
HWY_INLINE void exchange(Register* rows) {
  constexpr int count = span / unit;
  constexpr auto every_lane = std::make_integer_sequence<int, width>{};
#pragma GCC unroll 4
  for (int round = 1; round < count; round *= 2) {
    Register before[count];  // NOLINT(*-avoid-c-arrays): a template would drop the vector size
#pragma GCC unroll 4
    for (int i = 0; i < count; ++i) before[i] = rows[i * unit];
#pragma GCC unroll 4
    for (int i = 0; i < count / 2; ++i) {
      rows[2 * i * unit] = zipped<unit, span, 0>(before[i], before[count / 2 + i], every_lane);
      rows[(2 * i + 1) * unit] =
          zipped<unit, span, 1>(before[i], before[count / 2 + i], every_lane);
    }
  }
}

HWY_INLINE void transpose(const float* from, Index from_pitch, float* to, Index to_pitch) {
  Register rows[width];  // NOLINT(*-avoid-c-arrays)
#pragma GCC unroll 16
  for (int i = 0; i < width; ++i) std::memcpy(&rows[i], from + i * from_pitch, sizeof(Register));
#pragma GCC unroll 4
  for (int i = 0; i < width; i += block) exchange<1, block>(&rows[i]);
#pragma GCC unroll 4
  for (int i = 0; i < block; ++i) exchange<block, width>(&rows[i]);
#pragma GCC unroll 16
  for (int i = 0; i < width; ++i) std::memcpy(to + i * to_pitch, &rows[i], sizeof(Register));
}

}  // namespace shuffles

/// A pitch is the distance between a square's rows.
HWY_INLINE void transpose(const float* from, Index from_pitch, float* to, Index to_pitch) {
  for (int i = 0; i < side; i += shuffles::width) {
    for (int j = 0; j < side; j += shuffles::width)
      shuffles::transpose(from + i * from_pitch + j, from_pitch, to + j * to_pitch + i, to_pitch);
  }
}

}  // namespace ckn::correction::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
