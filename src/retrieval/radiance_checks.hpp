#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "atmosphere/lut.hpp"
#include "correction/sampled_spectra.hpp"

namespace ckn {

/// Why no surface can have given a scene's radiance under its atmosphere.
struct Implausibility {
  enum class Kind : std::uint8_t { is_reflectance, too_bright, too_dark };

  Kind kind;
  /// The typical reflectance in the brightest window, if light did not bounce.
  double brightness = 0;
  /// The power of ten that would make the radiance most ordinary, if any makes it plausible.
  std::optional<double> likely_factor;
};

/// Judges sampled radiance by a few of a sensor's bands. `terms` are the LUT's at the scene's
/// vapor.
class RadianceChecks {
 public:
  using Terms = std::span<const correction::Terms>;
  /// Five windows where the air is clear, and any other for a cube that has none of those.
  using Windows = std::array<std::optional<Index>, 6>;

  /// `sensor` has all its bad bands.
  RadianceChecks(const BandSet& sensor, const Lut& lut);

  [[nodiscard]] std::optional<Implausibility> find_fault(const SampledSpectra& spectra,
                                                         Terms terms) const;
  /// Whether the spectra are so far from any fault that a larger sample is not worth taking.
  [[nodiscard]] bool are_ordinary(const SampledSpectra& spectra, Terms terms) const;

 private:
  /// An absorption band of oxygen or water vapor.
  struct Feature {
    Index left;
    Index core;
    Index right;
    double share;  ///< of the way from left to right at which the core lies
    double expected_depth = 0;

    [[nodiscard]] double depth_in(const auto& value_in) const;
  };

  /// Whether the spectra lack the features, of which the LUT's driest air has one.
  [[nodiscard]] bool lack_absorption(const SampledSpectra& spectra) const;

  Windows windows_;
  std::vector<Feature> features_;
};

}  // namespace ckn
