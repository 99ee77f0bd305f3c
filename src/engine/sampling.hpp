#pragma once

#include <span>
#include <vector>

#include "engine/context.hpp"

namespace ckn {

/// A regular, sparse grid of a scene's pixels. It depends on the scene's size alone.
struct PixelGrid {
  /// Every `step`-th index from `first`.
  struct Picks {
    Index first = 0;
    Index step = 1;
    Index count = 0;

    static Picks every(Index step, Index extent);
    /// Those that fall in a range, by their numbers.
    [[nodiscard]] Range numbers_in(Range range) const;
  };

  Picks samples;
  Picks lines;

  /// About that many pixels, on as few lines as still covers the scene: files are read by lines.
  static PixelGrid of_about(Index pixels, const Layout& scene);

  [[nodiscard]] Index count() const { return samples.count * lines.count; }

  /// The grid's pixels that lie in `array`, which holds the `window` of the scene.
  [[nodiscard]] Array within(const Array& array, const Box& window) const;
};

/// Copies an array, on the host or on a device, to the host. It may have any strides.
void fetch(Context& context, const Array& from, const Array& to);

/// Where to put a source's values on the host: pinned memory takes a device's several times faster.
MemoryPool& landing_pool(Context& context, const Source& source);

/// The stored values of some sources on one grid, each as [band, sample, line]. A null source has
/// an empty array.
using Samples = std::vector<OwnedArray>;
Samples allocate_samples(Context& context, std::span<Source* const> sources, const PixelGrid& grid);

/// Reads some of the grid's lines, by their numbers. A device is waited for only once.
void read_samples(Context& context, std::span<Source* const> sources, const PixelGrid& grid,
                  Range numbers, const Samples& samples);

}  // namespace ckn
