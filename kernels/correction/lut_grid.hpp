#pragma once

#include <algorithm>
#include <cmath>

#include "kernels/correction/forward_model.hpp"

namespace ckn::correction {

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

/// A pixel's position in a `LutGrid`, as fractional node numbers. Where the level is NaN, so are
/// all the terms.
struct alignas(8) LutCoordinates {
  float level;
  float elevation;
};

/// The terms of each band on a grid of vapor levels and elevations, fine enough to be linear
/// between nodes. There are at least two levels. A bad band transmits NaN.
/// On the CPU it holds the nodes, with the bands as neighbours. On a GPU it holds the patches
/// between them (lut_patches.hpp).
struct LutGrid {
  static constexpr int max_levels = 128;

  const float* data = nullptr;
  int level_stride = 0;
  int term_stride = 0;
  int elevation_stride = 0;
  int levels = 0;
  int elevations = 0;
};

/// The cell of a grid in which a position lies, and how far into it.
struct CellPosition {
  int corner;  ///< the offset of its driest and lowest node
  float level_weight;
  float elevation_weight;

  CKN_HD static CellPosition of(const LutGrid& grid, LutCoordinates at) {
    const int level = at.level > 0 ? std::min(static_cast<int>(at.level), grid.levels - 2) : 0;
    const int elevation =
        std::max(std::min(static_cast<int>(at.elevation), grid.elevations - 2), 0);
    return {level * grid.level_stride + elevation * grid.elevation_stride,
            at.level - static_cast<float>(level), at.elevation - static_cast<float>(elevation)};
  }
};

/// The nodes round one position, on the CPU.
class LutCell {
 public:
  LutCell(const LutGrid& grid, LutCoordinates at)
      : grid_(grid), at_(CellPosition::of(grid, at)), corner_(grid.data + at_.corner) {}

  /// The slopes are per vapor level.
  template <bool HasElevations>
  [[nodiscard]] SlopedTerms terms(int band) const {
    const Terms drier = between_elevations<HasElevations>(corner_, band);
    const Terms slope =
        less(between_elevations<HasElevations>(corner_ + grid_.level_stride, band), drier);
    return {moved(drier, slope, at_.level_weight), slope};
  }

 private:
  static Terms less(const Terms& one, const Terms& other) {
    return {one.path_radiance - other.path_radiance,
            one.transmitted_radiance - other.transmitted_radiance,
            one.spherical_albedo - other.spherical_albedo};
  }

  static Terms moved(const Terms& from, const Terms& step, float share) {
    return {from.path_radiance + share * step.path_radiance,
            from.transmitted_radiance + share * step.transmitted_radiance,
            from.spherical_albedo + share * step.spherical_albedo};
  }

  [[nodiscard]] Terms load(const float* node, int band) const {
    return {node[band], (node + grid_.term_stride)[band], (node + 2 * grid_.term_stride)[band]};
  }

  template <bool HasElevations>
  [[nodiscard]] Terms between_elevations(const float* node, int band) const {
    const Terms lower = load(node, band);
    if constexpr (!HasElevations) return lower;
    return moved(lower, less(load(node + grid_.elevation_stride, band), lower),
                 at_.elevation_weight);
  }

  LutGrid grid_;
  CellPosition at_;
  const float* corner_;
};

}  // namespace ckn::correction
