#pragma once

#include <cstddef>

#include "core/index.hpp"

namespace ckn {

/// For the rows of a tile, which are too short and too far apart for the processor to foresee them.
/// Always inlined, as a compiler may drop a call that seems to have no effect.
template <class T>
[[gnu::always_inline]] inline void prefetch(const T* row, Index count) {
  for (Index x = 0; x < count; x += cache_line_bytes / sizeof(T)) __builtin_prefetch(row + x);
}

/// Fetches evenly spaced values into the second-level cache, one at a time. Called from a loop that
/// computes, it keeps memory busy, where a burst of requests would stall the processor.
class Prefetcher {
 public:
  template <class T>
  Prefetcher(const T* first, Index stride, Index count)
      : first_(reinterpret_cast<const std::byte*>(first)),
        step_(bytes_of<T>(stride)),
        end_(step_ * count) {}

  [[gnu::always_inline]] void advance() {
    if (next_ == end_) return;
    __builtin_prefetch(first_ + next_, 0, 2);
    next_ += step_;
  }

 private:
  const std::byte* first_;
  Index step_;
  Index end_;
  Index next_ = 0;
};

}  // namespace ckn
