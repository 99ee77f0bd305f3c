#include "correction/dense_lut.hpp"

#include <limits>

#include "atmosphere/interpolation.hpp"
#include "core/error.hpp"

namespace ckn {
namespace {

constexpr Index term_count = basic_terms.size();
constexpr auto transmitted_term = static_cast<Index>(Term::transmitted_radiance);
constexpr Index packed_terms = 4;
constexpr Index widest_vector = 16;

}  // namespace

DenseLut::DenseLut(Index bands, Index levels, Index elevations)
    : bands_(bands),
      // An odd number of cache lines, so that one band's levels spread over all of a cache's sets.
      padded_bands_((ceil_div(bands, widest_vector) | 1) * widest_vector),
      levels_(levels),
      elevations_(elevations) {
  if (padded_bands_ * levels * packed_terms * elevations > std::numeric_limits<int>::max()) {
    fail(Status::bad_data, "got {} bands, far too many", bands);
  }
}

correction::LutGrid DenseLut::grid(Order order, const float* data) const {
  const auto stride = [&](Index band, Index level, Index term, Index elevation) {
    return static_cast<int>(offset(order, band, level, term, elevation));
  };
  return {.data = data,
          .band_stride = stride(1, 0, 0, 0),
          .level_stride = stride(0, 1, 0, 0),
          .term_stride = stride(0, 0, 1, 0),
          .elevation_stride = stride(0, 0, 0, 1),
          .levels = static_cast<int>(levels_),
          .elevations = static_cast<int>(elevations_)};
}

Index DenseLut::offset(Order order, Index band, Index level, Index term, Index elevation) const {
  if (order == Order::for_gpu_by_level)
    return term + packed_terms * (level + levels_ * (elevation + elevations_ * band));
  if (order == Order::for_gpu_by_band)
    return term + packed_terms * (band + padded_bands_ * (level + levels_ * elevation));
  return band + padded_bands_ * (term + term_count * (level + levels_ * elevation));
}

void DenseLut::fill(Order order, auto value) const {
  std::vector<float>& values = values_[static_cast<int>(order)];
  values.assign(
      padded_bands_ * levels_ * elevations_ * (order == Order::for_cpu ? term_count : packed_terms),
      1);
  for (Index elevation = 0; elevation < elevations_; ++elevation) {
    for (Index level = 0; level < levels_; ++level) {
      for (Index term = 0; term < term_count; ++term) {
        for (Index band = 0; band < bands_; ++band) {
          values[offset(order, band, level, term, elevation)] = value(band, level, term, elevation);
        }
      }
    }
  }
}

float DenseLut::node(Index band, Index level, Index term, Index elevation) const {
  return values_[static_cast<int>(Order::for_cpu)]
                [offset(Order::for_cpu, band, level, term, elevation)];
}

const std::vector<float>& DenseLut::values(Order order) const {
  const std::vector<float>& values = values_[static_cast<int>(order)];
  if (values.empty()) fill(order, [this](auto... at) { return node(at...); });
  return values;
}

std::shared_ptr<const DenseLut> DenseLut::with_bands(std::span<const int> bands) const {
  if (part_.is_for(bands)) return part_.table;
  auto part = std::make_shared<DenseLut>(std::ssize(bands), levels_, elevations_);
  part->fill(Order::for_cpu, [&](Index band, auto... rest) { return node(bands[band], rest...); });
  part_ = {{bands.begin(), bands.end()}, part};
  return part;
}

std::shared_ptr<const DenseLut> DenseLut::blanked(const std::vector<Index>& bands) const {
  if (blanked_.is_for(bands)) return blanked_.table;
  auto table = std::make_shared<DenseLut>(bands_, levels_, elevations_);
  std::vector<float>& values = table->values_[static_cast<int>(Order::for_cpu)];
  values = this->values(Order::for_cpu);
  for (Index node = 0; node < levels_ * elevations_; ++node) {
    for (const Index band : bands)
      values[offset(Order::for_cpu, band, node % levels_, transmitted_term, node / levels_)] =
          correction::no_data;
  }
  blanked_ = {bands, table};
  return table;
}

std::shared_ptr<const DenseLut> DenseLut::expanded(const Lut& lut,
                                                   const std::vector<double>& vapor) {
  const Index bands = lut.bands.size();
  const Index levels = std::ssize(vapor);
  auto dense = std::make_shared<DenseLut>(
      bands, levels, std::max<Index>(1, std::ssize(lut.nodes(elevation_axis))));
  const Lut fine = interpolate_vapor(lut, vapor);
  std::array<const float*, term_count> terms{};
  std::ranges::transform(basic_terms, terms.begin(),
                         [&](Term term) { return fine.terms.at(term).data(); });
  dense->fill(Order::for_cpu, [&](Index band, Index level, Index term, Index elevation) {
    const float value = terms[term][band + bands * (level + levels * elevation)];
    return term == transmitted_term ? correction::usable_transmitted(value) : value;
  });
  return dense;
}

}  // namespace ckn
