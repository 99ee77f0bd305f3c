#pragma once

#include <array>
#include <span>

/// The compiled-in numbers, which scripts/atmosphere/make_data.py writes to data/.
namespace ckn::model {

inline constexpr int gas_layers = 6;
/// The floors of the layers in which absorption is tabulated. The last has no ceiling.
inline constexpr std::array<double, gas_layers> gas_layer_floors_km{0, 1, 2.5, 5, 10, 20};
inline constexpr double tabulated_co2_ppm = 400;

using ByLayer = std::array<float, gas_layers>;

/// An interval of 15 cm⁻¹ transmits the weighted sum of exp(-thickness) over its few terms.
struct GasTerm {
  int interval;
  float weight;
  ByLayer water;           ///< thickness of 1 g/cm²
  float self_broadening;   ///< what `water` gains at a vapor density of 1 g/cm² in a km
  ByLayer carbon_dioxide;  ///< vertical thickness of the layer
  ByLayer other_gases;     ///< likewise, of O₂, CH₄, N₂O, CO and N₂
};

/// A part of an interval, at most 0.7 nm wide.
struct SpectralCell {
  int interval;
  float from_nm;
  float to_nm;
  float sun;           ///< irradiance at 1 AU, in µW/cm²/nm
  float water_lines;   ///< mean thickness of 1 g/cm²
  float mixed_lines;   ///< mean vertical thickness of the mixed gases
  float oxygen_pairs;  ///< vertical thickness from sea level
  float ozone;         ///< thickness of 1000 Dobson units
};

inline constexpr int phase_moments = 23;
inline constexpr int phase_angles = 83;

/// One type of aerosol at one wavelength.
struct AerosolSample {
  float nm;
  float extinction;  ///< 1 at 550 nm
  float albedo;
  std::array<float, phase_moments> moments;  ///< Legendre moments of the phase function, from 1
  std::array<float, phase_angles> phase;     ///< at `phase_cosines`; its mean over the sphere is 1
};

/// Both rise in wavelength.
std::span<const GasTerm> gas_terms();
std::span<const SpectralCell> spectral_cells();

/// At 1 AU in µW/cm²/nm, averaged over 10 nm. Beyond the cells it is that of their end.
double solar_irradiance(double nm);
/// Each type in turn, with the same rising wavelengths.
std::span<const AerosolSample> aerosol_samples();
/// Of the scattering angle, rising.
std::span<const double> phase_cosines();

}  // namespace ckn::model
