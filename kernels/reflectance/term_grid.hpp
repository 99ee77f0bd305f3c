#pragma once

#include <algorithm>
#include <cmath>

#include "kernels/reflectance/math.hpp"

namespace ckn::reflectance {

/// Maps a coordinate to a fractional node number on an evenly spaced axis, and back.
struct NodeScale {
  float first = 0;
  float step = 1;
  int count = 1;

  /// Held within the nodes; NaN gives the middle.
  [[nodiscard]] CKN_HD float node_of(float coordinate) const {
    return held((coordinate - first) / step);
  }
  [[nodiscard]] CKN_HD float coordinate_of(float node) const { return first + node * step; }
  [[nodiscard]] CKN_HD float held(float node) const {
    const auto last = static_cast<float>(count - 1);
    return std::isnan(node) ? last / 2 : std::min(std::max(node, 0.0F), last);
  }
};

/// A pixel's place in the atmosphere, as fractional node numbers. Where the level is NaN, so are
/// all the terms.
struct Place {
  float level;
  float height;
};

/// The terms at a place, and how much they change from one level to the next.
struct SlopedTerms {
  Terms value;
  Terms slope;
};

/// The terms of each band on a grid of vapor levels and ground heights, fine enough to be linear
/// between nodes. There are at least two levels. A bad band's gain is NaN.
/// On a GPU the three terms and a spare lie side by side, so that one load fetches them.
struct TermGrid {
  const float* data = nullptr;
  int band_stride = 0;
  int level_stride = 0;
  int term_stride = 0;
  int height_stride = 0;
  int levels = 0;
  int heights = 0;
};

/// The grid's nodes round one place.
class Cell {
 public:
  CKN_HD Cell(const TermGrid& grid, Place place) : grid_(grid) {
    const int level =
        place.level > 0 ? std::min(static_cast<int>(place.level), grid.levels - 2) : 0;
    const int height = std::max(std::min(static_cast<int>(place.height), grid.heights - 2), 0);
    corner_ = grid.data + level * grid.level_stride + height * grid.height_stride;
    level_weight_ = place.level - static_cast<float>(level);
    height_weight_ = place.height - static_cast<float>(height);
  }

  /// `offset` is the band times the grid's band stride.
  template <bool HasHeights>
  [[nodiscard]] CKN_HD SlopedTerms terms(int offset) const {
    const Terms drier = between_heights<HasHeights>(corner_, offset);
    const Terms slope =
        less(between_heights<HasHeights>(corner_ + grid_.level_stride, offset), drier);
    return {moved(drier, slope, level_weight_), slope};
  }

 private:
  CKN_HD static Terms less(const Terms& one, const Terms& other) {
    return {one.path - other.path, one.gain - other.gain, one.albedo - other.albedo};
  }

  CKN_HD static Terms moved(const Terms& from, const Terms& step, float share) {
    return {from.path + share * step.path, from.gain + share * step.gain,
            from.albedo + share * step.albedo};
  }

  [[nodiscard]] CKN_HD Terms load(const float* node, int offset) const {
#ifdef __CUDA_ARCH__
    const float4 packed = __ldg(reinterpret_cast<const float4*>(node + offset));
    return {packed.x, packed.y, packed.z};
#else
    return {node[offset], (node + grid_.term_stride)[offset],
            (node + 2 * grid_.term_stride)[offset]};
#endif
  }

  template <bool HasHeights>
  [[nodiscard]] CKN_HD Terms between_heights(const float* node, int offset) const {
    const Terms lower = load(node, offset);
    if constexpr (!HasHeights) return lower;
    return moved(lower, less(load(node + grid_.height_stride, offset), lower), height_weight_);
  }

  TermGrid grid_;
  const float* corner_;
  float level_weight_;
  float height_weight_;
};

}  // namespace ckn::reflectance
