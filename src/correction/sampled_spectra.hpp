#pragma once

#include <span>
#include <variant>
#include <vector>

#include "correction/stored_spectra.hpp"

namespace ckn {

/// The spectra of some of a scene's pixels, without those that are fill or missing. Most users want
/// a few bands, so a value is calibrated only when it is asked for.
class SampledSpectra {
 public:
  /// `pixels` is on the host with its bands as neighbours, and must outlive this.
  SampledSpectra(const Array& pixels, const StoredSpectra& stored);

  [[nodiscard]] Index bands() const { return bands_; }
  [[nodiscard]] Index count() const { return std::ssize(starts_); }

  /// Calls `body(at)`, where `at(pixel, band)` gives a value.
  auto visit(const auto& body) const {
    const auto with_type = [&](const auto& in) {
      return body([in, starts = starts_.data()](Index pixel, Index band) -> float {
        return in.calibration(in.values.data[starts[pixel] + band]);
      });
    };
    return std::visit(with_type, stored_);
  }
  /// For a few values; a loop is faster inside `visit`.
  [[nodiscard]] float at(Index pixel, Index band) const {
    return visit([=](const auto& value_at) { return value_at(pixel, band); });
  }
  /// As [band, pixel].
  [[nodiscard]] std::vector<float> values(std::span<const Index> bands) const;

 private:
  correction::AnySpectra<3> stored_;
  Index bands_;
  std::vector<Index> starts_;
};

}  // namespace ckn
