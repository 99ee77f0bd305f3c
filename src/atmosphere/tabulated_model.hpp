#pragma once

#include "atmosphere/atmosphere_model.hpp"

namespace ckn {

/// An atmosphere that was computed beforehand, and has no axes besides vapor and AOD.
class TabulatedModel final : public AtmosphereModel {
 public:
  explicit TabulatedModel(Lut lut);

  [[nodiscard]] std::optional<double> choose_aod(std::optional<double> asked) const override;
  [[nodiscard]] Lut tabulate(const WantedNodes& wanted) const override;
  [[nodiscard]] const Lut& lut() const { return lut_; }

 private:
  Lut lut_;
};

}  // namespace ckn
