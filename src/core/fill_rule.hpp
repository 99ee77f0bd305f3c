#pragma once

#include <cmath>

#include "core/index.hpp"

namespace ckn {

/// Which pixels are fill although no header says so: those with one value in every band.
struct FillRule {
  /// In fewer bands, a constant above 0 may be a real spectrum.
  static constexpr Index telling_bands = 8;

  float least = -INFINITY;
  float most = INFINITY;

  /// `value_in(band)` is NaN where a value is missing, and such bands do not count.
  template <class ValueIn>
  [[nodiscard]] CKN_HD bool holds_for(Index bands, const ValueIn& value_in) const {
    auto constant = value_in(0);
    Index present = 0;
    for (Index band = 0; band < bands; ++band) {
      const auto value = value_in(band);
      if (std::isnan(value)) continue;
      if (present++ > 0 && value != constant) return false;
      constant = value;
    }
    return constant >= least && constant <= most && (constant <= 0 || present >= telling_bands);
  }
};

}  // namespace ckn
