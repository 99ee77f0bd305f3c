#include "ops/reflectance/term_table.hpp"

#include <limits>

#include "atmosphere/levels.hpp"
#include "core/error.hpp"

namespace ckn {
namespace {

constexpr Index term_count = 3;
constexpr Index packed_terms = 4;
constexpr Index widest_vector = 16;

struct Kept {
  std::vector<Table> tables;
  std::vector<double> vapor;
  std::shared_ptr<const TermTable> expanded;
};

}  // namespace

TermTable::TermTable(Index bands, Index levels, Index heights)
    : bands_(bands),
      padded_bands_(round_up(bands, widest_vector)),
      levels_(levels),
      heights_(heights) {
  if (padded_bands_ * levels * packed_terms * heights > std::numeric_limits<int>::max()) {
    fail(Status::bad_data, "got {} bands, far too many", bands);
  }
}

reflectance::TermGrid TermTable::grid(Order order, const float* data) const {
  const auto stride = [&](Index band, Index level, Index term, Index height) {
    return static_cast<int>(offset(order, band, level, term, height));
  };
  return {.data = data,
          .band_stride = stride(1, 0, 0, 0),
          .level_stride = stride(0, 1, 0, 0),
          .term_stride = stride(0, 0, 1, 0),
          .height_stride = stride(0, 0, 0, 1),
          .levels = static_cast<int>(levels_),
          .heights = static_cast<int>(heights_)};
}

Index TermTable::offset(Order order, Index band, Index level, Index term, Index height) const {
  if (order == Order::for_gpu_by_level)
    return term + packed_terms * (level + levels_ * (height + heights_ * band));
  if (order == Order::for_gpu_by_band)
    return term + packed_terms * (band + padded_bands_ * (level + levels_ * height));
  return band + padded_bands_ * (term + term_count * (level + levels_ * height));
}

void TermTable::fill(Order order, auto value) const {
  std::vector<float>& values = values_[static_cast<int>(order)];
  values.assign(
      padded_bands_ * levels_ * heights_ * (order == Order::for_cpu ? term_count : packed_terms),
      1);
  for (Index height = 0; height < heights_; ++height) {
    for (Index level = 0; level < levels_; ++level) {
      for (Index term = 0; term < term_count; ++term) {
        for (Index band = 0; band < bands_; ++band) {
          values[offset(order, band, level, term, height)] = value(band, level, term, height);
        }
      }
    }
  }
}

float TermTable::node(Index band, Index level, Index term, Index height) const {
  return values_[static_cast<int>(Order::for_cpu)]
                [offset(Order::for_cpu, band, level, term, height)];
}

const std::vector<float>& TermTable::values(Order order) const {
  const std::vector<float>& values = values_[static_cast<int>(order)];
  if (values.empty()) fill(order, [this](auto... place) { return node(place...); });
  return values;
}

std::shared_ptr<const TermTable> TermTable::with_bands(std::span<const int> bands) const {
  if (part_.is_for(bands)) return part_.table;
  auto part = std::make_shared<TermTable>(std::ssize(bands), levels_, heights_);
  part->fill(Order::for_cpu, [&](Index band, auto... rest) { return node(bands[band], rest...); });
  part_ = {{bands.begin(), bands.end()}, part};
  return part;
}

std::shared_ptr<const TermTable> TermTable::blanked(const std::vector<Index>& bands) const {
  if (blanked_.is_for(bands)) return blanked_.table;
  auto table = std::make_shared<TermTable>(bands_, levels_, heights_);
  std::vector<float>& values = table->values_[static_cast<int>(Order::for_cpu)];
  values = this->values(Order::for_cpu);
  for (Index node = 0; node < levels_ * heights_; ++node) {
    for (const Index band : bands)
      values[offset(Order::for_cpu, band, node % levels_, 1, node / levels_)] =
          reflectance::no_data;
  }
  blanked_ = {bands, table};
  return table;
}

std::shared_ptr<const TermTable> TermTable::expanded(Context& context,
                                                     const std::vector<Table>& tables,
                                                     const std::vector<double>& vapor) {
  const auto* kept = std::any_cast<Kept>(&context.kept);
  if (kept != nullptr && kept->vapor == vapor && kept->tables == tables) return kept->expanded;

  std::vector<VaporLevels> at_heights;
  at_heights.reserve(tables.size());
  for (const Table& table : tables) at_heights.push_back(interpolate_vapor(table, vapor));
  auto table =
      std::make_shared<TermTable>(tables.front().bands(), std::ssize(vapor), std::ssize(tables));
  table->fill(Order::for_cpu, [&](Index band, Index level, Index term, Index height) {
    const float node = at_heights[height].at(band, level)[term];
    return term == 1 ? reflectance::usable_gain(node) : node;
  });
  context.kept = Kept{tables, vapor, table};
  return table;
}

}  // namespace ckn
