// A GPU is short of loads from its cache, not of memory. So its LUT holds, for each cell and term,
// the coefficients of a line or of a bilinear patch, which one load fetches.
#pragma once

#include "core/cuda.hpp"
#include "kernels/correction/lut_grid.hpp"

namespace ckn::correction {

/// In a list of a LUT's bands, one that is to come out as no-data.
inline constexpr int blank_band = -1;

/// What neighbouring threads read together: bands where they are fastest, or else levels.
enum class PatchOrder : std::uint8_t { by_band, by_level };

struct Patched {
  Buffer values;
  LutGrid grid;
};

/// `nodes` and `bands` lie on the device. The result has those bands, in memory from `pool`.
Patched make_patches(Cuda& cuda, MemoryPool& pool, const LutGrid& nodes, View<const int, 1> bands,
                     PatchOrder order);

}  // namespace ckn::correction
