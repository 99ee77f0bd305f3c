#include "core/copy_loops.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace ckn {

std::vector<CopyLoop> copy_loops(const Array& from, const Array& to) {
  if (from.layout.clip({}) != to.layout.clip({})) {
    fail(Status::internal_error, "cannot copy {} to {}", from.layout.text(), to.layout.text());
  }
  std::vector<CopyLoop> axes;
  axes.reserve(max_rank);
  for (const auto& [axis, extent] : to.layout.dimensions()) {
    if (extent != 1) axes.push_back({extent, from.stride(axis), to.stride(axis)});
  }
  std::ranges::sort(axes, {}, &CopyLoop::to_stride);

  std::vector<CopyLoop> loops;
  loops.reserve(max_rank);
  for (const CopyLoop& axis : axes) {
    const bool continues = !loops.empty() &&
                           axis.from_stride == loops.back().from_stride * loops.back().count &&
                           axis.to_stride == loops.back().to_stride * loops.back().count;
    if (continues) {
      loops.back().count *= axis.count;
    } else {
      loops.push_back(axis);
    }
  }
  if (loops.size() < 2) loops.resize(2);
  return loops;
}

Index iteration_count(std::span<const CopyLoop> loops) {
  Index count = 1;
  for (const CopyLoop& loop : loops) count *= loop.count;
  return count;
}

CopyOffsets offsets_at(std::span<const CopyLoop> loops, Index iteration) {
  CopyOffsets offsets;
  for (const CopyLoop& loop : loops) {
    offsets.from += iteration % loop.count * loop.from_stride;
    offsets.to += iteration % loop.count * loop.to_stride;
    iteration /= loop.count;
  }
  return offsets;
}

}  // namespace ckn
