#pragma once

#include <span>
#include <vector>

#include "ops/reflectance/spectra_input.hpp"

namespace ckn {

/// The options that say which bands hold no reflectance, and what becomes of them.
class BadBands {
 public:
  void declare(OptionTable& options);
  [[nodiscard]] bool is_given() const { return keeps_ || !marked_.indices.empty(); }

  /// Adds the bands that the user has marked to the radiance's own bad bands.
  void mark(Request& request) const;
  /// Those of an output's bad bands that are to be no-data. All of them are reported.
  [[nodiscard]] std::vector<Index> to_blank(const Metadata& output, Report& report) const;

 private:
  IndexList marked_;
  bool keeps_ = false;
};

/// The bands that pass under a twentieth of what the clearest one does, and so hold only noise.
std::vector<Index> opaque_bands(const std::vector<double>& wavelengths_nm,
                                std::span<const reflectance::Terms> terms);

/// The bands that are 0, missing or stuck at an impossible value in every one of the sampled
/// spectra. Where 0 may be the ground's own darkness, the whole scene is read to be sure.
std::vector<Index> dead_bands(Request& request, const SpectraInput& radiance,
                              const SampledSpectra& spectra,
                              std::span<const reflectance::Terms> terms);

}  // namespace ckn
