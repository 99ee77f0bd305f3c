#pragma once

#include <cstdint>

#include "core/index.hpp"

namespace ckn {

/// For the rows of a tile, which are too short and too far apart for the processor to foresee them.
/// Always inlined, as a compiler may drop a call that seems to have no effect.
template <class T>
[[gnu::always_inline]] inline void prefetch(const T* row, Index count) {
  for (Index x = 0; x < count; x += cache_line_bytes / sizeof(T)) __builtin_prefetch(row + x);
}

/// Fetches evenly spaced rows into the second-level cache, one at a time. Called from a loop that
/// computes, it keeps memory busy, where a burst of requests would stall the processor.
class Prefetcher {
 public:
  /// A row may fill two cache lines.
  template <class T>
  Prefetcher(const T* first, Index length, Index stride)
      : next_(reinterpret_cast<std::uintptr_t>(first)),
        step_(bytes_of<T>(stride)),
        is_long_(bytes_of<T>(length) > cache_line_bytes) {}

  [[gnu::always_inline]] void advance() {
    fetch(next_);
    if (is_long_) fetch(next_ + cache_line_bytes);
    next_ += step_;
  }

 private:
  [[gnu::always_inline]] static void fetch(std::uintptr_t address) {
    __builtin_prefetch(reinterpret_cast<const void*>(address), 0, 2);  // NOLINT(*-no-int-to-ptr)
  }

  std::uintptr_t next_;  ///< no pointer, as it may leave the array; a prefetch cannot fault
  Index step_;
  bool is_long_;
};

}  // namespace ckn
