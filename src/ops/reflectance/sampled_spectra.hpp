#pragma once

#include <vector>

#include "core/fill_rule.hpp"
#include "core/memory_pool.hpp"
#include "kernels/reflectance/spectra.hpp"

namespace ckn {

/// The spectra of some of a scene's pixels, without those that are fill or missing. Most users want
/// a few bands, so a value is calibrated only when it is asked for.
class SampledSpectra {
 public:
  /// `stored` is a view of `sample`, as [band, sample, line].
  SampledSpectra(OwnedArray sample, const reflectance::AnySpectra<3>& stored, FillRule fill);

  [[nodiscard]] const Array& sample() const { return sample_; }
  [[nodiscard]] Index bands() const { return bands_; }
  [[nodiscard]] Index count() const { return std::ssize(starts_); }
  [[nodiscard]] float at(Index pixel, Index band) const {
    return calibrated(starts_[pixel] + band);
  }
  /// All of them, as [band, pixel].
  [[nodiscard]] std::vector<float> values() const;

 private:
  [[nodiscard]] float calibrated(Index at) const {
    return std::visit([at](const auto& in) -> float { return in.calibration(in.values.data[at]); },
                      stored_);
  }

  OwnedArray sample_;
  reflectance::AnySpectra<3> stored_;
  Index bands_;
  std::vector<Index> starts_;
};

}  // namespace ckn
