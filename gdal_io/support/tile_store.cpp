#include "gdal_io/support/tile_store.hpp"

#include <algorithm>
#include <filesystem>
#include <future>

#include "gdal_io/support/raw.hpp"
#include "gdal_io/support/staged_file.hpp"
#include "io/pieces.hpp"
#include "platform/host_memory.hpp"

namespace ckn::gdal_io {
namespace {

/// A job may have a small store for each of hundreds of bands, and only so many open files.
constexpr Index memory_for_each_file = 8 * mib;

File scratch_file() {
  std::error_code error;
  const std::filesystem::path folder = std::filesystem::temp_directory_path(error);
  return File::scratch(error ? "/tmp" : folder.string());
}

}  // namespace

TileStore::TileStore(Cpu& cpu, const Layout& whole, Index tile_bytes, Index memory_bytes)
    : cpu_(cpu),
      whole_(whole),
      tile_bytes_(tile_bytes),
      memory_slots_(memory_bytes / tile_bytes),
      files_(std::clamp<Index>(memory_bytes / memory_for_each_file, 1, cpu.threads())) {
  if (memory_bytes < memory_for_each_file) cheap_scratch_slots_ = 0;
}

// Closing a file frees its pages, which takes long enough to share out. This may run as the process
// exits, when oneTBB has gone.
TileStore::~TileStore() {
  std::vector<std::future<void>> closing;
  for (std::optional<ByteFile>& file : files_) {
    if (file) closing.push_back(std::async([&file] { file.reset(); }));
  }
}

Index TileStore::key_of(const Box& tile) const {
  Index key = 0;
  for (const auto& [axis, extent] : whole_.dimensions()) key = key * extent + tile[axis].begin;
  return key;
}

/// A scratch file beats decoding again only while it stays in the page cache, and it must leave
/// the disk to the outputs. One that is itself memory would take the job past its limit.
Index TileStore::cheap_scratch_bytes() const {
  try {
    const File file = scratch_file();
    if (file.is_in_memory()) return 0;
    return std::min({host_memory_limit(), file.room().value_or(0), file_size_limit()}) / 4;
  } catch (const Error&) {
    return 0;
  }
}

bool TileStore::has_room_for(Index tiles) {
  if (has_memory_for(tiles)) return true;
  if (!cheap_scratch_slots_) cheap_scratch_slots_ = cheap_scratch_bytes() / tile_bytes_;
  return has_memory_for(tiles - *cheap_scratch_slots_);
}

TileStore::Slot TileStore::new_memory_slot(Index number) {
  const Index together = ceil_div(std::min(16 * mib, whole_.bytes()), tile_bytes_);
  if (number % together == 0)
    memory_.push_back(cpu_.allocate(std::min(together, memory_slots_ - number) * tile_bytes_));
  return {.memory = memory_.back().data<std::byte>() + number % together * tile_bytes_};
}

TileStore::Slot TileStore::new_scratch_slot(Index number) {
  std::optional<ByteFile>& file = files_[number % std::ssize(files_)];
  if (!file) file.emplace(scratch_file());
  const Index offset = number / std::ssize(files_) * tile_bytes_;
  require_room(file->on_disk(), offset + tile_bytes_);
  return {.file = &*file, .offset = offset};
}

void TileStore::add(const Box& tile) {
  if (free_.empty()) {
    free_.push_back(slots_made_ < memory_slots_ ? new_memory_slot(slots_made_)
                                                : new_scratch_slot(slots_made_ - memory_slots_));
    ++slots_made_;
  }
  free_.back().tile = tile;
  slots_.emplace(key_of(tile), free_.back());
  free_.pop_back();
}

void TileStore::drop_if(const std::function<bool(const Box&)>& is_unwanted) {
  for (auto next = slots_.begin(); next != slots_.end();) {
    const auto entry = next++;
    if (!is_unwanted(entry->second.tile)) continue;
    const auto place = entry->second.memory != nullptr ? free_.end() : free_.begin();
    free_.insert(place, slots_.extract(entry).mapped());
  }
}

void TileStore::write(const Box& tile, const Box& part, const Array& from) const {
  const Slot& slot = slots_.at(key_of(tile));
  const Layout shape = whole_.part(tile);
  const Box inside = part.relative_to(tile);
  if (slot.memory != nullptr)
    return cpu_.copy(from, Array::dense(slot.memory, shape).slice(inside));
  write_by_pieces(cpu_, shape, inside, from, [&](const Box& piece, const Array& values) {
    write_raw(slot.file->on_disk(), RawLayout::dense(shape, slot.offset), piece, values.data);
  });
}

void TileStore::read(const Box& tile, const Box& part, const Array& into) const {
  const Slot& slot = slots_.at(key_of(tile));
  const Layout shape = whole_.part(tile);
  const Box inside = part.relative_to(tile);
  if (slot.memory != nullptr)
    return cpu_.copy(Array::dense(slot.memory, shape).slice(inside), into);
  read_by_pieces(cpu_, shape, inside, into, [&](const Box& piece, const Array& values) {
    read_raw(cpu_, *slot.file, RawLayout::dense(shape, slot.offset), piece, values.data);
  });
}

}  // namespace ckn::gdal_io
