#pragma once

#include <variant>

#include "core/view.hpp"
#include "kernels/correction/math.hpp"

namespace ckn::correction {

/// Turns stored radiance into the table's unit, and the no-data mark into NaN.
template <class Stored>
struct Calibration {
  double scale = 1;
  bool has_mark = false;
  Stored mark = 0;

  [[nodiscard]] CKN_HD bool is_mark(Stored value) const { return has_mark && value == mark; }

  /// Whether a single float holds every calibrated value exactly.
  [[nodiscard]] CKN_HD bool is_exact() const {
    return sizeof(Stored) < sizeof(double) && scale == 1;
  }

  /// The value in single precision.
  [[nodiscard]] CKN_HD float operator()(Stored value) const {
    return is_mark(value) ? no_data : static_cast<float>(value) * static_cast<float>(scale);
  }

  /// The exact value, rounded to a float.
  [[nodiscard]] CKN_HD float high(Stored value) const {
    const float rounded =
        is_exact() ? static_cast<float>(value) : static_cast<float>(value * scale);
    return is_mark(value) ? no_data : rounded;
  }

  /// What `high` rounded away. Added after the path radiance is taken off, it keeps dark pixels in
  /// absorption bands as accurate as double precision would.
  [[nodiscard]] CKN_HD float low(Stored value) const {
    return is_exact() ? 0 : static_cast<float>(value * scale - high(value));
  }
};

/// Spectra as they are stored, and how to read them.
template <class Stored, int Rank>
struct Spectra {
  View<const Stored, Rank> values;
  Calibration<Stored> calibration;
};

template <int Rank>
using AnySpectra = std::variant<Spectra<float, Rank>, Spectra<double, Rank>,
                                Spectra<std::int16_t, Rank>, Spectra<std::uint16_t, Rank>>;

}  // namespace ckn::correction
