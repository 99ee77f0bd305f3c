#include "atmosphere/model/data.hpp"

#include <algorithm>

namespace ckn::model {

std::span<const GasTerm> gas_terms() {
  static constexpr GasTerm rows[] = {
#include "atmosphere/model/data/gas_terms.inc"
  };
  return rows;
}

std::span<const SpectralCell> spectral_cells() {
  static constexpr SpectralCell rows[] = {
#include "atmosphere/model/data/spectral_cells.inc"
  };
  return rows;
}

double solar_irradiance(double nm) {
  constexpr double half_width = 5;
  const std::span<const SpectralCell> cells = spectral_cells();
  const double centre = std::clamp<double>(nm, cells.front().to_nm, cells.back().from_nm);
  double sum = 0;
  double width = 0;
  for (auto cell = std::ranges::lower_bound(cells, centre - half_width, {}, &SpectralCell::to_nm);
       cell != cells.end() && cell->from_nm < centre + half_width; ++cell) {
    sum += cell->sun * (cell->to_nm - cell->from_nm);
    width += cell->to_nm - cell->from_nm;
  }
  return sum / width;
}

std::span<const AerosolSample> aerosol_samples() {
  static constexpr AerosolSample rows[] = {
#include "atmosphere/model/data/aerosol_samples.inc"
  };
  return rows;
}

std::span<const double> phase_cosines() {
  static constexpr std::array<double, phase_angles> rows{
#include "atmosphere/model/data/phase_cosines.inc"
  };
  return rows;
}

}  // namespace ckn::model
