#pragma once

#include <utility>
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

  /// The grid's pixels that lie in `array`, which holds the `window` of the scene.
  [[nodiscard]] Array within(const Array& array, const Box& window) const;
};

/// Copies an array, on the host or on a device, to the host. It may have any strides.
void fetch(Context& context, const Array& from, const Array& to);

/// Where to put a source's values on the host: pinned memory takes a device's several times faster.
MemoryPool& landing_pool(Context& context, const Source& source);

/// The stored values of some sources on one grid, each as [band, sample, line].
using Samples = std::vector<OwnedArray>;

/// Collects `Samples`. A device sends its own in the background, and is waited for only once.
class Sampler {
 public:
  Sampler(Context& context, const PixelGrid& grid) : context_(context), grid_(grid) {}
  Sampler(const Sampler&) = delete;
  Sampler& operator=(const Sampler&) = delete;
  ~Sampler();

  /// A null source gets an empty array.
  void add(Source* source);

  [[nodiscard]] Index lines() const { return grid_.lines.count; }
  [[nodiscard]] bool reads_files() const;
  /// Reads some of the grid's lines, by their numbers, from the sources that are not on a device.
  void read(Range numbers);
  /// Once all lines are read.
  Samples take();

 private:
  void wait();

  Context& context_;
  PixelGrid grid_;
  Samples samples_;
  std::vector<std::pair<Source*, Array>> unread_;
  std::vector<const Cuda*> senders_;
};

}  // namespace ckn
