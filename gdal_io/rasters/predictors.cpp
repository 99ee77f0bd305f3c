#include "gdal_io/rasters/predictors.hpp"

#include <bit>
#include <cstdint>
#include <numeric>
#include <vector>

#include "gdal_io/support/filters.hpp"

namespace ckn::gdal_io {
namespace {

template <class Word>
void add_up(const Word* differences, Index count, Index bands, Word* sums) {
  if (bands == 1) {
    std::partial_sum(differences, differences + count, sums);
    return;
  }
  for (Index band = 0; band < bands; ++band) sums[band] = differences[band];
  for (Index first = bands; first < count; first += bands) {
#pragma omp simd
    for (Index at = first; at < first + bands; ++at) sums[at] = sums[at - bands] + differences[at];
  }
}

template <class Word>
void add_up_rows(const Array& rows) {
  const Index bands = rows.extent(Axis::band);
  const Index length = bands * rows.extent(Axis::sample);
  for (Index line = 0; line < rows.extent(Axis::line); ++line) {
    Word* row = static_cast<Word*>(rows.data) + line * length;
    add_up(row, length, bands, row);
  }
}

}  // namespace

void add_up_values(const Array& rows) {
  const Index size = size_of(rows.type());
  if (size == 1) add_up_rows<std::uint8_t>(rows);
  if (size == 2) add_up_rows<std::uint16_t>(rows);
  if (size == 4) add_up_rows<std::uint32_t>(rows);
  if (size == 8) add_up_rows<std::uint64_t>(rows);
}

void add_up_bytes(const Array& rows) {
  const Index bands = rows.extent(Axis::band);
  const Index length = bands * rows.extent(Axis::sample);
  const Index row_bytes = length * size_of(rows.type());
  std::vector<std::uint8_t> sums(row_bytes);
  const std::byte* planes = std::as_bytes(std::span(sums)).data();
  constexpr bool is_reversed = std::endian::native == std::endian::little;
  for (Index line = 0; line < rows.extent(Axis::line); ++line) {
    std::byte* row = static_cast<std::byte*>(rows.data) + line * row_bytes;
    add_up(reinterpret_cast<const std::uint8_t*>(row), row_bytes, bands, sums.data());
    weave_planes(is_reversed ? planes + row_bytes - length : planes, is_reversed ? -length : length,
                 rows.type(), length, row);
  }
}

}  // namespace ckn::gdal_io
