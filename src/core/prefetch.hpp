#pragma once

#include "core/index.hpp"

namespace ckn {

/// For the rows of a tile, which are too short and too far apart for the processor to foresee them.
/// Always inlined, as a compiler may drop a call that seems to have no effect.
template <class T>
[[gnu::always_inline]] inline void prefetch(const T* row, Index count) {
  for (Index x = 0; x < count; x += cache_line_bytes / sizeof(T)) __builtin_prefetch(row + x);
}

}  // namespace ckn
