#pragma once

#include <vector>

#include "atmosphere/table.hpp"
#include "core/layout.hpp"

namespace ckn {

/// An atmosphere as IDL holds it: B[4, band, level]. Slot 0 is zero; then come path radiance, gain
/// and spherical albedo.
struct VaporLevels {
  static constexpr Index slots = 4;

  std::vector<double> vapor;
  Index bands = 0;
  std::vector<float> terms;

  static Layout layout_for(Index bands, Index levels) {
    return {DType::float32, {{Axis::item, slots}, {Axis::band, bands}, {Axis::vapor, levels}}};
  }
  [[nodiscard]] Layout layout() const { return layout_for(bands, std::ssize(vapor)); }

  /// The path radiance; the gain and the albedo follow it.
  [[nodiscard]] const float* at(Index band, Index level) const {
    return &terms[slots * (band + bands * level) + 1];
  }
  /// Gives these bands a gain of 0, as bad ones have.
  void blank(const std::vector<Index>& bad) {
    for (Index level = 0; level < std::ssize(vapor); ++level) {
      for (const Index band : bad) terms[slots * (band + bands * level) + 2] = 0;
    }
  }
};

/// The table at one aerosol thickness, held within its nodes and linear between them. A band that
/// is bad at any node gets terms of 0.
Table at_aerosol(const Table& table, double aerosol);

/// The table with only these bands, in this order.
Table with_bands(const Table& table, const std::vector<Index>& bands);

/// `count` values evenly spaced from `first` to `last`; a single one lies halfway.
std::vector<double> evenly_spaced(double first, double last, Index count);

/// A table of one aerosol node at any vapor levels. Between nodes, ln(term) is a cubic in
/// sqrt(vapor) through the four nearest; beyond them it goes on straight. Bad bands get a gain of
/// 0.
VaporLevels interpolate_vapor(const Table& table, std::vector<double> vapor);

}  // namespace ckn
