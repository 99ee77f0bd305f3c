#pragma once

#include "core/fill_rule.hpp"
#include "kernels/correction/lookup.hpp"

namespace ckn::correction {

/// Makes a pixel no-data at some levels, if it is fill.
template <class Stored>
CKN_HD void blank_if_fill(const Spectra<Stored, 4>& radiance, const FillRule& rule,
                          const View<float, 4>& reflectance, Index pixel, Range levels) {
  const Index bands = reflectance.shape[1];
  const Index line = pixel / reflectance.shape[0];
  const Index sample = pixel - line * reflectance.shape[0];
  const auto value_in = [&](Index band) {
    return radiance.calibration(radiance.values(sample, band, 0, line));
  };
  if (!rule.holds_for(bands, value_in)) return;
  for (Index level = levels.begin; level < levels.end; ++level) {
    for (Index band = 0; band < bands; ++band) reflectance(sample, band, level, line) = no_data;
  }
}

/// Follows a lookup of whole spectra without a vapor axis. A pixel that is not fill costs two
/// loads.
void blank_fill(Cpu& cpu, const Lookup& job, const FillRule& rule);
void blank_fill(Cuda& cuda, const Lookup& job, const FillRule& rule);

}  // namespace ckn::correction
