// The bands of a scene that hold no reflectance.
#pragma once

#include <span>
#include <vector>

#include "atmosphere/band_set.hpp"
#include "correction/sampled_spectra.hpp"
#include "kernels/correction/forward_model.hpp"

namespace ckn {

/// Finds the bands that pass under a twentieth of what the clearest one does, and so hold only
/// noise.
class OpaqueBands {
 public:
  explicit OpaqueBands(const std::vector<double>& wavelengths_nm);

  [[nodiscard]] std::vector<Index> under(std::span<const correction::Terms> terms) const;

 private:
  std::vector<double> airless_radiances_;  ///< none without wavelengths
};

/// Whether any band but the `ignored` ones, which rise, has one value in all the spectra.
bool has_constant_band(const SampledSpectra& spectra, std::span<const Index> ignored);

/// The bands that are 0, missing or stuck at an impossible value in every sampled spectrum.
class DeadBands {
 public:
  DeadBands() = default;
  DeadBands(const SampledSpectra& spectra, const BandSet& sensor,
            std::span<const correction::Terms> terms);

  /// Whether a 0 may be the surface's own darkness, so that only the whole scene can tell.
  [[nodiscard]] bool is_in_doubt() const { return !doubtful_.empty(); }
  /// Clears the doubtful bands that hold light in any of these spectra, such as an islet's.
  void look_for_light(const SampledSpectra& spectra);

  [[nodiscard]] const std::vector<Index>& bands() const { return dead_; }

 private:
  std::vector<Index> dead_;
  std::vector<Index> doubtful_;
};

}  // namespace ckn
