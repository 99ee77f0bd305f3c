#include "correction/sampled_spectra.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace ckn {

SampledSpectra::SampledSpectra(const Array& pixels, const StoredSpectra& stored)
    : stored_(stored.of(pixels, Axis::band, Axis::sample, Axis::line)),
      bands_(pixels.extent(Axis::band)) {
  const auto find_valid = [&](const auto& in) {
    const auto& [bands, samples, lines] = in.values.shape;
    starts_.reserve(samples * lines);
    for (Index line = 0; line < lines; ++line) {
      for (Index sample = 0; sample < samples; ++sample) {
        const auto* spectrum = &in.values(0, sample, line);
        const auto value_in = [&](Index band) { return in.calibration(spectrum[band]); };
        const auto is_missing = [&](Index band) { return std::isnan(value_in(band)); };
        if (!std::ranges::all_of(std::views::iota(Index{0}, bands_), is_missing) &&
            !stored.fill.holds_for(bands_, value_in))
          starts_.push_back(spectrum - in.values.data);
      }
    }
  };
  std::visit(find_valid, stored_);
}

std::vector<float> SampledSpectra::values(std::span<const Index> bands) const {
  std::vector<float> values(count() * bands.size());
  visit([&](const auto& at) {
    auto next = values.begin();
    for (Index pixel = 0; pixel < count(); ++pixel) {
      for (const Index band : bands) *next++ = at(pixel, band);
    }
  });
  return values;
}

}  // namespace ckn
