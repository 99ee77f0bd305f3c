#include "ops/reflectance/sampled_spectra.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace ckn {

SampledSpectra::SampledSpectra(OwnedArray sample, const reflectance::AnySpectra<3>& stored,
                               FillRule fill)
    : sample_(std::move(sample)), stored_(stored), bands_(sample_.extent(Axis::band)) {
  for (Index start = 0; start < sample_.layout.count(); start += bands_) {
    const auto value_in = [&](Index band) { return calibrated(start + band); };
    const bool is_missing = std::ranges::all_of(
        std::views::iota(Index{0}, bands_), [&](Index band) { return std::isnan(value_in(band)); });
    if (!is_missing && !fill.holds_for(bands_, value_in)) starts_.push_back(start);
  }
}

std::vector<float> SampledSpectra::values() const {
  std::vector<float> values(count() * bands_);
  for (Index pixel = 0; pixel < count(); ++pixel) {
    for (Index band = 0; band < bands_; ++band) values[pixel * bands_ + band] = at(pixel, band);
  }
  return values;
}

}  // namespace ckn
