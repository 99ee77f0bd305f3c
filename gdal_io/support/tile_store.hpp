#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "core/cpu.hpp"
#include "gdal_io/support/byte_file.hpp"

namespace ckn::gdal_io {

/// Holds some tiles of an array: in memory as far as `memory_bytes` go, and then in scratch files.
/// Boxes are counted from the array's corner. Several threads may `read` and `write` at once.
class TileStore {
 public:
  TileStore(Cpu& cpu, const Layout& whole, Index tile_bytes, Index memory_bytes);
  TileStore(const TileStore&) = delete;
  TileStore& operator=(const TileStore&) = delete;
  ~TileStore();

  [[nodiscard]] Index count() const { return std::ssize(slots_); }
  [[nodiscard]] bool has(const Box& tile) const { return slots_.contains(key_of(tile)); }
  [[nodiscard]] bool has_memory_for(Index tiles) const { return count() + tiles <= memory_slots_; }
  /// Whether more tiles would be cheap to hold. `add` goes on past that, until the disk is full.
  [[nodiscard]] bool has_room_for(Index tiles);

  /// Sets room aside for a tile, whose values are then written.
  void add(const Box& tile);
  void drop_if(const std::function<bool(const Box& tile)>& is_unwanted);

  void write(const Box& tile, const Box& part, const Array& from) const;
  void read(const Box& tile, const Box& part, const Array& into) const;

 private:
  struct Slot {
    Box tile;
    std::byte* memory = nullptr;  ///< or else the next two
    const ByteFile* file = nullptr;
    Index offset = 0;
  };

  [[nodiscard]] Index key_of(const Box& tile) const;
  [[nodiscard]] Index cheap_scratch_bytes() const;
  Slot new_memory_slot(Index number);
  Slot new_scratch_slot(Index number);

  Cpu& cpu_;
  Layout whole_;
  Index tile_bytes_;
  Index memory_slots_;
  std::optional<Index> cheap_scratch_slots_;
  Index slots_made_ = 0;
  std::vector<Buffer> memory_;  ///< each for several slots, so that they get huge pages
  std::map<Index, Slot> slots_;
  std::deque<Slot> free_;  ///< those in memory are last, and are used first
  /// Linux lets one thread at a time write to a file, so slots go round several.
  std::vector<std::optional<ByteFile>> files_;
};

}  // namespace ckn::gdal_io
