#include "gdal_io/support/block_cache.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <mutex>

#include "core/tiling.hpp"
#include "gdal_io/support/tile_store.hpp"
#include "io/virtual_paths.hpp"

namespace ckn::gdal_io {
namespace {

/// Small blocks are handled in groups, which grow along the fastest axes.
Layout tile_for(const Layout& whole, const Layout& block, Index cache_bytes) {
  const Index wanted_bytes = std::min(mib, cache_bytes / 8);
  Layout tile = whole;
  for (const auto& [axis, extent] : whole.dimensions()) {
    tile = tile.with_extent(axis, std::clamp<Index>(block.extent(axis), 1, extent));
  }
  const auto grow = [&](Axis axis) {
    const Index factor = std::max<Index>(1, wanted_bytes / tile.bytes());
    tile = tile.with_extent(axis, std::min(whole.extent(axis), tile.extent(axis) * factor));
  };
  for (const Dimension& dimension : whole.dimensions()) {
    if (dimension.axis != Axis::line) grow(dimension.axis);
  }
  if (whole.has(Axis::line) && tile.with_extent(Axis::line, whole.extent(Axis::line)) == whole) {
    grow(Axis::line);
  }
  return tile;
}

/// The order in which to hold tiles. Those of a few bands each would fill a BIP array a few bytes
/// at a time, so they are gathered as BIL and then transposed together.
Layout order_for(const Layout& whole, const Layout& tile) {
  const bool is_thin = whole.rank() > 1 && tile[0] != whole[0] && tile[0].extent < tile[1].extent &&
                       tile[0].extent * size_of(tile.type()) < cache_line_bytes;
  if (!is_thin) return whole;
  std::vector<Axis> axes;
  for (const Dimension& dimension : whole.dimensions()) axes.push_back(dimension.axis);
  std::swap(axes[0], axes[1]);
  return whole.reordered(axes);
}

Range overlap(Range left, Range right) {
  return {std::max(left.begin, right.begin), std::min(left.end, right.end)};
}

bool has_any_of(const Box& tile, Range lines) {
  return overlap(tile[Axis::line], lines).size() > 0;
}

/// Keeps each tile of which a read took only a part, until the reads have gone through its lines.
class BlockCache final : public Source {
 public:
  BlockCache(Cpu& cpu, std::unique_ptr<Source> source, const Layout& tile, Index cache_bytes,
             Decoder decoder)
      : Source(cpu, source->layout(), source->metadata()),
        source_(std::move(source)),
        tile_(tile),
        order_(order_for(layout(), tile)),
        decoder_(std::move(decoder)),
        threads_(decoder_.decode
                     ? std::clamp<Index>(cache_bytes / working_bytes(), 1, cpu.threads())
                     : 1),
        store_(cpu, order_, tile.bytes(), left_for_store(cache_bytes)) {
    add_files(source_->files());
  }

  void read(const Box& box, const Array& into) override {
    if (order_ != layout()) {
      read_by_pieces(cpu(), order_, box, into, std::bind_front(&BlockCache::gather, this));
    } else if (layout().part(box).count() > 0) {
      gather(layout().clip(box), into);
    }
  }

 private:
  [[nodiscard]] Index working_bytes() const {
    return decoder_.working_bytes + 2 * std::min(mib, tile_.bytes());  // for a group of blocks
  }

  /// The engine leaves the decoders as much again as the cache. The store gives up what they need
  /// beyond that, and half of what further threads need.
  [[nodiscard]] Index left_for_store(Index cache_bytes) const {
    const Index taken =
        std::max(decoder_.working_bytes - cache_bytes, (threads_ - 1) * working_bytes() / 2);
    return std::max<Index>(cache_bytes - taken, 0);
  }

  void read_dense(const Box& box, const Array& into) override { read(box, into); }

  void gather(const Box& box, const Array& into) {
    move_to(box[Axis::line]);
    const Tiling tiles = tiles_over(box);
    try {
      fetch_missing(tiles, box, into);
    } catch (...) {
      store_.drop_if([](const Box&) { return true; });  // some have no values yet
      throw;
    }
    const Index grain = 256 * kib * tiles.count() / into.layout.bytes();
    cpu().parallel_for(tiles.count(), grain, [&](Range numbers) {
      for (Index number = numbers.begin; number < numbers.end; ++number) {
        const Box tile = tiles.tile(number);
        const Box part = shared_part(tile, box);
        if (store_.has(tile)) store_.read(tile, part, into.slice(part.relative_to(box)));
      }
    });
  }

  [[nodiscard]] Tiling tiles_over(Box box) const {
    std::vector<Tiling::Cut> cuts;
    for (const auto& [axis, extent] : order_.dimensions()) {
      const Index length = tile_.extent(axis);
      box[axis] = {box[axis].begin / length * length, round_up(box[axis].end, length)};
      cuts.insert(cuts.begin(), {axis, length});
    }
    return {layout().clip(box), std::move(cuts)};
  }

  [[nodiscard]] Box shared_part(Box tile, const Box& box) const {
    for (const auto& [axis, extent] : layout().dimensions())
      tile[axis] = overlap(tile[axis], box[axis]);
    return tile;
  }

  /// Reads that skip lines are taking a sample, and all the lines will be read next. If the sample
  /// decodes a good share of the tiles, they are kept for that.
  void move_to(Range lines) {
    const std::optional<Range> former = std::exchange(lines_, lines);
    if (!former || lines.begin == former->begin) return;
    step_ = lines.begin - former->begin;
    const bool skips = overlap(lines, *former).size() < 0;
    const bool is_dense_sample = skips && step_ <= 8 * tile_.extent(Axis::line);
    if (is_dense_sample && store_.has_room_for(store_.count() / 3)) return;
    const Range behind = step_ > 0 ? Range{0, lines.begin} : Range{lines.end, Box::everything.end};
    store_.drop_if([&](const Box& tile) {
      return has_any_of(tile, skips ? *former : behind) && !has_any_of(tile, lines);
    });
  }

  /// Those tiles that lie wholly in the box go straight to `into`, and the others to the store.
  void fetch_missing(const Tiling& tiles, const Box& box, const Array& into) {
    std::vector<Box> batch;
    for (Index number = 0; number < tiles.count(); ++number) {
      if (!store_.has(tiles.tile(number))) batch.push_back(tiles.tile(number));
    }
    if (batch.empty()) return;
    const auto is_cut = [&](const Box& tile) { return shared_part(tile, box) != tile; };
    if (!store_.has_room_for(std::ranges::count_if(batch, is_cut)))
      store_.drop_if([&](const Box& tile) { return !has_any_of(tile, box[Axis::line]); });
    for (const Box& tile : batch) {
      if (is_cut(tile)) store_.add(tile);
    }
    if (threads_ > 1) add_tiles_ahead(box, batch);

    const auto taker_of = [&](const Box& tile) -> BoxAction {
      if (store_.has(tile)) return std::bind_front(&TileStore::write, &store_, tile);
      return [&](const Box& part, const Array& values) {
        cpu().copy(values, into.slice(part.relative_to(box)));
      };
    };
    for (const Box& tile : decode_in_parallel(batch, taker_of)) {
      // What is wrong with lines that nobody has asked for yet is no failure.
      if (!has_any_of(tile, box[Axis::line])) {
        store_.drop_if([&](const Box& other) { return other == tile; });
        continue;
      }
      const OwnedArray values = cpu().allocate(source_->layout().part(tile));
      source_->read(tile, values);
      taker_of(tile)(tile, values);
    }
  }

  /// Gives every thread as many tiles, taking it that the reads will go on as they have gone.
  void add_tiles_ahead(Box box, std::vector<Box>& batch) {
    // A second round evens out the threads' times.
    const Index rounds = step_ != 0 && store_.has_memory_for(2 * threads_) ? 2 : 1;
    const Index wanted = round_up(std::ssize(batch), rounds * threads_);
    const Index stride = std::max(std::abs(step_), tile_.extent(Axis::line)) * (step_ < 0 ? -1 : 1);
    const Range asked = box[Axis::line];
    for (Index shift = stride; std::ssize(batch) < wanted; shift += stride) {
      box[Axis::line] =
          overlap({asked.begin + shift, asked.end + shift}, {0, layout().extent(Axis::line)});
      if (box[Axis::line].size() <= 0) return;
      const Tiling tiles = tiles_over(box);
      for (Index number = 0; number < tiles.count() && std::ssize(batch) < wanted; ++number) {
        const Box tile = tiles.tile(number);
        if (store_.has(tile) || has_any_of(tile, asked)) continue;
        if (!store_.has_room_for(1)) return;
        store_.add(batch.emplace_back(tile));
      }
    }
  }

  /// Returns the tiles that are left for the source.
  std::vector<Box> decode_in_parallel(const std::vector<Box>& batch, const auto& taker_of) const {
    if (!decoder_.decode) return batch;
    std::atomic<std::size_t> next = 0;
    std::mutex mutex;
    std::vector<Box> left;
    cpu().parallel_for(std::min(threads_, std::ssize(batch)), 1, [&](Range /*threads*/) {
      for (std::size_t at = next++; at < batch.size(); at = next++) {
        try {
          decoder_.decode(batch[at], taker_of(batch[at]));
        } catch (const Error&) {
          const std::scoped_lock lock(mutex);
          left.push_back(batch[at]);
        }
      }
    });
    std::ranges::sort(left, {}, [](const Box& tile) { return tile[Axis::line].begin; });
    return left;
  }

  std::unique_ptr<Source> source_;
  Layout tile_;
  Layout order_;
  Decoder decoder_;
  Index threads_;  ///< that decode at once
  TileStore store_;
  std::optional<Range> lines_;  ///< of the latest read
  Index step_ = 0;              ///< in lines, from the read before it
};

}  // namespace

std::unique_ptr<Source> with_block_cache(Cpu& cpu, std::unique_ptr<Source> source,
                                         const Layout& block, Index cache_bytes, Decoder decoder) {
  const Layout tile = tile_for(source->layout(), block, cache_bytes);
  return std::make_unique<BlockCache>(cpu, std::move(source), tile, cache_bytes,
                                      std::move(decoder));
}

Layout block_of_packed_bands(const Layout& layout, Index cache_bytes) {
  const Layout line = layout.with_extent(Axis::band, 1).with_extent(Axis::line, 1);
  return line.with_extent(Axis::line, std::max<Index>(1, cache_bytes / 4 / line.bytes()));
}

std::unique_ptr<Source> with_cache_if_packed(Cpu& cpu, std::unique_ptr<Source> raw,
                                             Index cache_bytes) {
  const Layout& layout = raw->layout();
  const bool is_band_sequential =
      layout.extent(Axis::band) > 1 && layout.position(Axis::band) == layout.rank() - 1;
  if (!is_band_sequential || !is_packed(raw->files().front())) return raw;
  const Layout block = block_of_packed_bands(layout, cache_bytes);
  return with_block_cache(cpu, std::move(raw), block, cache_bytes);
}

}  // namespace ckn::gdal_io
