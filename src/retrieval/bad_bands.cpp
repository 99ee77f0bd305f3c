#include "retrieval/bad_bands.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

namespace ckn {
namespace {

using correction::Terms;

/// The transmitted radiance under a sun at the zenith and no air, with the sun as a black body.
double airless_radiance(double wavelength_nm) {
  constexpr double planck_nm = 1.4388e7 / 5772;
  constexpr double scale = 2.576e17;
  return scale * std::pow(wavelength_nm, -5) / std::expm1(planck_nm / wavelength_nm);
}

/// The one value that a band has wherever it is not missing, or NaN if it always is; else none.
std::optional<float> constant_in(Index band, Index pixels, const auto& at) {
  float constant = NAN;
  for (Index pixel = 0; pixel < pixels; ++pixel) {
    const float value = at(pixel, band);
    if (std::isnan(constant)) constant = value;
    if (value != constant && !std::isnan(value)) return std::nullopt;
  }
  return constant;
}

/// The bands that hold one value, which no surface gives, in every one of the spectra. They rise.
std::vector<Index> constant_bands(const SampledSpectra& spectra, std::span<const Terms> terms) {
  constexpr Index telling_count = 16;
  constexpr float impossible_reflectance = 2;
  std::vector<Index> dead;
  std::vector<Index> stuck;
  for (Index band = 0; band < spectra.bands() && spectra.count() > 0; ++band) {
    const std::optional<float> found =
        spectra.visit([&](const auto& at) { return constant_in(band, spectra.count(), at); });
    if (!found) continue;
    const float constant = *found;
    // In a few spectra, a constant below 0 may be noise.
    const bool is_telling = spectra.count() >= telling_count;
    if (std::isnan(constant) || constant == 0 || (constant < 0 && is_telling)) dead.push_back(band);
    if (is_telling && constant - terms[band].path_radiance >
                          impossible_reflectance * terms[band].transmitted_radiance)
      stuck.push_back(band);
  }
  // More would be a uniform scene in the wrong unit.
  if (10 * std::ssize(stuck) <= spectra.bands())
    dead.insert(dead.end(), stuck.begin(), stuck.end());
  std::ranges::sort(dead);
  return dead;
}

/// Whether the sample is black in the live band before this one, as water is in the infrared.
bool lies_in_black(Index band, const std::vector<Index>& dead, const SampledSpectra& spectra,
                   std::span<const Terms> terms) {
  constexpr double black = 0.01;
  while (std::ranges::binary_search(dead, band)) --band;
  if (band < 0) return false;
  for (Index pixel = 0; pixel < spectra.count(); ++pixel) {
    if (spectra.at(pixel, band) - terms[band].path_radiance >
        black * terms[band].transmitted_radiance)
      return false;
  }
  return true;
}

}  // namespace

OpaqueBands::OpaqueBands(const std::vector<double>& wavelengths_nm)
    : airless_radiances_(wavelengths_nm.size()) {
  std::ranges::transform(wavelengths_nm, airless_radiances_.begin(), airless_radiance);
}

std::vector<Index> OpaqueBands::under(std::span<const Terms> terms) const {
  constexpr double min_transmittance = 0.05;
  // Without wavelengths, the sun may be as weak in any band as it is at 2500 nm.
  constexpr double weakest_share = 0.025;
  const bool knows_sun = !airless_radiances_.empty();
  // For a cube of opaque bands alone: what a clear band passes under the lowest sun.
  double clearest = knows_sun ? 0.05 : 0;
  std::vector<double> passed(terms.size());
  for (std::size_t band = 0; band < terms.size(); ++band)
    passed[band] = terms[band].transmitted_radiance / (knows_sun ? airless_radiances_[band] : 1);
  for (const double share : passed) clearest = std::max(clearest, share);  // which skips NaN
  const double threshold = min_transmittance * clearest * (knows_sun ? 1 : weakest_share);
  std::vector<Index> opaque;
  opaque.reserve(passed.size());
  for (Index band = 0; band < std::ssize(passed); ++band) {
    if (!(passed[band] >= threshold)) opaque.push_back(band);
  }
  return opaque;
}

bool has_constant_band(const SampledSpectra& spectra, std::span<const Index> ignored) {
  return spectra.visit([&](const auto& at) {
    auto next_ignored = ignored.begin();
    for (Index band = 0; band < spectra.bands(); ++band) {
      if (next_ignored != ignored.end() && *next_ignored == band) {
        ++next_ignored;
      } else if (constant_in(band, spectra.count(), at)) {
        return true;
      }
    }
    return false;
  });
}

DeadBands::DeadBands(const SampledSpectra& spectra, const BandSet& sensor,
                     std::span<const Terms> terms)
    : dead_(constant_bands(spectra, terms)) {
  std::ranges::copy_if(dead_, std::back_inserter(doubtful_), [&](Index band) {
    return !sensor.is_bad(band) && spectra.at(0, band) == 0 &&
           lies_in_black(band, dead_, spectra, terms);
  });
}

void DeadBands::look_for_light(const SampledSpectra& spectra) {
  for (Index pixel = 0; pixel < spectra.count(); ++pixel) {
    const auto lit = std::ranges::partition(
        doubtful_, [&](Index band) { return !(spectra.at(pixel, band) > 0); });
    for (const Index band : lit) std::erase(dead_, band);
    doubtful_.erase(lit.begin(), lit.end());
  }
}

}  // namespace ckn
