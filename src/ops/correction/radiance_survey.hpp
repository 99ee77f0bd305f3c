#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "engine/sampling.hpp"
#include "ops/correction/atmosphere_choice.hpp"
#include "retrieval/bad_bands.hpp"
#include "retrieval/radiance_checks.hpp"

namespace ckn {

/// A first look at a scene's radiance, with the options on bad bands. It takes fixed, sparse grids
/// of pixels, so that what it finds does not depend on the slabs. A glance at a few pixels can only
/// find that all is well; anything else is left to a closer look.
class RadianceSurvey {
 public:
  using Terms = std::vector<correction::Terms>;

  /// A glance needs so many pixels that have data, and that give a vapor.
  static constexpr Index telling_pixels = 24;

  /// An operation's part in the survey.
  struct Steps {
    /// If any: what to sample after the radiance.
    std::function<std::vector<Source*>()> maps;
    /// May call `conclude_at_a_glance`.
    std::function<void()> after_glance;
    /// Unless that has concluded the survey: the atmosphere by which to find dead bands,
    std::function<Terms()> typical_terms;
    /// and then a step that must call `conclude`.
    std::function<void()> after_closer_look;
  };

  RadianceSurvey(const SpectraInput& radiance, const AtmosphereChoice& atmosphere)
      : radiance_(radiance), atmosphere_(atmosphere) {}

  void declare(OptionTable& options);
  [[nodiscard]] bool has_options() const { return keeps_ || !marked_.indices.empty(); }
  /// Adds the bands that the user has marked to the radiance's own bad bands.
  void mark_bad_bands(Request& request) const;

  void add_passes(Request& request, Steps steps, Passes& passes);

  // For the steps:
  [[nodiscard]] const Samples& samples() const { return samples_; }
  [[nodiscard]] const std::vector<Index>& dead_bands() const { return dead_.bands(); }
  /// Adds dead and opaque bands to an output's bad ones, and objects to implausible radiance.
  void conclude(Request& request, const Terms& terms, Metadata& output);
  /// The same if the glance shows an ordinary scene, and else nothing. The `vital` bands must be
  /// alive even if they are opaque.
  bool conclude_at_a_glance(Request& request, const Terms& terms, Metadata& output,
                            std::span<const int> vital = {});

  /// Once it is concluded: the bands that are to be no-data.
  [[nodiscard]] const std::vector<Index>& blanked_bands() const { return blanked_; }

  /// Leaves the samples' memory to the last pass.
  void release() {
    spectra_.reset();
    samples_.clear();
  }

 private:
  [[nodiscard]] Pass look(std::shared_ptr<Sampler> sampler, std::function<void()> then);
  [[nodiscard]] std::optional<Pass> search_for_light(Source& cube);
  [[nodiscard]] Kept<RadianceChecks> checks_for(Request& request, const Metadata& output,
                                                const std::vector<Index>& bad) const;
  void close(Request& request, std::vector<Index> bad, Metadata& output);

  const SpectraInput& radiance_;
  const AtmosphereChoice& atmosphere_;
  IndexList marked_;
  bool keeps_ = false;

  Steps steps_;
  std::shared_ptr<Sampler> glance_;
  Samples samples_;
  std::unique_ptr<SampledSpectra> spectra_;
  DeadBands dead_;
  bool was_glance_enough_ = false;
  std::vector<Index> blanked_;
};

}  // namespace ckn
