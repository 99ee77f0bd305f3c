// Cpu::copy: strided copies, transposes and type conversions on the host.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstring>
#include <limits>
#include <utility>

#include "core/copy_loops.hpp"
#include "core/cpu.hpp"
#include "core/transpose.hpp"

namespace ckn {
namespace {

constexpr Index task_bytes = 256 * kib;
constexpr Index transpose_tile = 64;  // a tile of each array stays in the first-level cache

template <class To, class From>
To converted(From value) {
  using Limits = std::numeric_limits<To>;
  if constexpr (std::is_floating_point_v<To>) {
    return static_cast<To>(value);
  } else if constexpr (std::is_floating_point_v<From>) {
    if (std::isnan(value)) return 0;
    if (value >= static_cast<From>(Limits::max())) return Limits::max();
    if (value <= static_cast<From>(Limits::min())) return Limits::min();
    return static_cast<To>(std::min<double>(std::rint(value), static_cast<double>(Limits::max())));
  } else {
    if (std::cmp_greater(value, Limits::max())) return Limits::max();
    return std::cmp_less(value, Limits::min()) ? Limits::min() : static_cast<To>(value);
  }
}

using RowCopy = void (*)(const std::byte* from, std::byte* to, CopyLoop row);

template <class From, class To>
void copy_row(const std::byte* from_bytes, std::byte* to_bytes, CopyLoop row) {
  const auto* from = reinterpret_cast<const From*>(from_bytes);
  auto* to = reinterpret_cast<To*>(to_bytes);
  if (row.from_stride != 1 || row.to_stride != 1) {
    for (Index i = 0; i < row.count; ++i) {
      to[i * row.to_stride] = converted<To>(from[i * row.from_stride]);
    }
  } else if constexpr (std::is_same_v<From, To>) {
    std::memcpy(to, from, bytes_of<To>(row.count));
  } else {
    for (Index i = 0; i < row.count; ++i) to[i] = converted<To>(from[i]);
  }
}

RowCopy row_copy_for(DType from, DType to) {
  RowCopy copy = nullptr;
  dispatch_any(from, [&]<class From>(From) {
    dispatch_any(to, [&]<class To>(To) { copy = copy_row<From, To>; });
  });
  return copy;
}

/// Copies two-dimensional tiles between two types.
class TileCopy {
 public:
  TileCopy(DType from, DType to)
      : copy_row_(row_copy_for(from, to)),
        from_size_(size_of(from)),
        to_size_(size_of(to)),
        keeps_type_(from == to) {}

  void operator()(const std::byte* from, std::byte* to, CopyLoop row, CopyLoop column) const {
    Index done_across = 0;
    Index done_down = 0;
    if (keeps_type_ && row.to_stride == 1 && row.from_stride != 1 && column.from_stride == 1) {
      const Index side = square_bytes / to_size_;
      done_across = row.count / side * side;
      done_down = column.count / side * side;
      const auto transpose = to_size_ == 1   ? transpose_squares<std::uint8_t>
                             : to_size_ == 2 ? transpose_squares<std::uint16_t>
                             : to_size_ == 4 ? transpose_squares<std::uint32_t>
                                             : transpose_squares<std::uint64_t>;
      transpose(from, to, {done_across, row.from_stride, 1}, {done_down, 1, column.to_stride});
    }
    for (Index j = done_across == row.count ? done_down : 0; j < column.count; ++j) {
      const Index i = j < done_down ? done_across : 0;
      copy_row_(from + (i * row.from_stride + j * column.from_stride) * from_size_,
                to + (i * row.to_stride + j * column.to_stride) * to_size_,
                {row.count - i, row.from_stride, row.to_stride});
    }
  }

 private:
  RowCopy copy_row_;
  Index from_size_;
  Index to_size_;
  bool keeps_type_;
};

}  // namespace

void Cpu::copy(const Array& from, const Array& to) {
  std::vector<CopyLoop> loops = copy_loops(from, to);
  if (to.layout.count() == 0) return;

  // The two inner loops are the target's fastest axis and, in a transpose, the source's.
  const auto source_row =
      std::ranges::find(loops.begin() + 1, loops.end(), 1, &CopyLoop::from_stride);
  const bool transposes = loops[0].from_stride != 1 && source_row != loops.end();
  if (transposes) std::swap(loops[1], *source_row);
  const CopyLoop row = loops[0];
  const CopyLoop column = loops[1];

  const Index from_size = size_of(from.type());
  const Index to_size = size_of(to.type());
  const Index width = std::min(row.count, transposes ? transpose_tile : task_bytes / to_size);
  const Index height = transposes ? transpose_tile : ceil_div(task_bytes, width * to_size);
  const Index tiles_across = ceil_div(row.count, width);
  const Index tiles_down = ceil_div(column.count, height);
  loops[0] = {tiles_across, width * row.from_stride, width * row.to_stride};
  loops[1] = {tiles_down, height * column.from_stride, height * column.to_stride};

  const TileCopy copy_tile(from.type(), to.type());
  const Index grain = task_bytes / (width * std::min(height, column.count) * to_size);
  parallel_for(iteration_count(loops), grain, [&](Range tiles) {
    for (Index tile = tiles.begin; tile < tiles.end; ++tile) {
      const CopyOffsets corner = offsets_at(loops, tile);
      const Index count = std::min(width, row.count - tile % tiles_across * width);
      const Index rows = std::min(height, column.count - tile / tiles_across % tiles_down * height);
      copy_tile(static_cast<std::byte*>(from.data) + corner.from * from_size,
                static_cast<std::byte*>(to.data) + corner.to * to_size,
                {count, row.from_stride, row.to_stride},
                {rows, column.from_stride, column.to_stride});
    }
  });
}

}  // namespace ckn
