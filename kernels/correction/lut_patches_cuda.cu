#include "core/cuda_check.hpp"
#include "kernels/correction/lut_patches.cuh"

namespace ckn::correction {
namespace {

constexpr int term_count = 3;

/// A block takes one band at one elevation, and a thread one term of one cell.
template <class Cell, class Order>
__global__ void patch_kernel(const LutGrid nodes, const View<const int, 1> bands,
                             const LutGrid patches, float* values) {
  const int band = blockIdx.x;
  const int elevation = blockIdx.y;
  const int level = threadIdx.x;
  const int term = threadIdx.y;
  const auto offset_in = [&](const LutGrid& grid) {
    return level * grid.level_stride + term * grid.term_stride + elevation * grid.elevation_stride;
  };
  const int source = band < bands.shape[0] ? bands(band) : blank_band;
  const auto line_from = [&](int above) {
    if (source == blank_band) return float2{no_data, no_data};
    const float* node = nodes.data + offset_in(nodes) + source + above;
    return float2{node[0], node[nodes.level_stride] - node[0]};
  };
  using Patch = Cell::Patch;
  Patch& patch = *reinterpret_cast<Patch*>(values + offset_in(patches) + Order::offset_of(band));
  const float2 lower = line_from(0);
  if constexpr (std::is_same_v<Patch, float2>) {
    patch = lower;
  } else {
    const float2 upper = line_from(nodes.elevation_stride);
    patch = {lower.x, lower.y, upper.x - lower.x, upper.y - lower.y};
  }
}

template <class Cell>
Patched make(Cuda& cuda, MemoryPool& pool, const LutGrid& nodes, View<const int, 1> bands,
             PatchOrder order) {
  const auto padded = static_cast<int>(round_up(bands.shape[0], patch_band_group));
  const int layers = std::max(nodes.elevations - 1, 1);
  const bool by_level = order == PatchOrder::by_level;
  const int per_level = padded * term_count * Cell::floats;
  LutGrid grid{.level_stride = by_level ? Cell::ByLevel::level_stride : per_level,
               .term_stride = by_level ? Cell::ByLevel::term_stride : Cell::ByBand::term_stride,
               .elevation_stride = per_level * (by_level ? LutGrid::max_levels : nodes.levels - 1),
               .levels = nodes.levels,
               .elevations = nodes.elevations};
  Buffer values = pool.take(bytes_of<float>(Index{layers} * grid.elevation_stride));
  grid.data = values.data<float>();
  auto* kernel = by_level ? patch_kernel<Cell, typename Cell::ByLevel>
                          : patch_kernel<Cell, typename Cell::ByBand>;
  kernel<<<dim3(padded, layers), dim3(nodes.levels - 1, term_count), 0, cuda.stream()>>>(
      nodes, bands, grid, values.data<float>());
  check_launch("start laying out the atmosphere");
  return {std::move(values), grid};
}

}  // namespace

Patched make_patches(Cuda& cuda, MemoryPool& pool, const LutGrid& nodes, View<const int, 1> bands,
                     PatchOrder order) {
  return nodes.elevations > 1 ? make<CellPatches<true>>(cuda, pool, nodes, bands, order)
                              : make<CellPatches<false>>(cuda, pool, nodes, bands, order);
}

}  // namespace ckn::correction
