#include "gdal_io/support/raw.hpp"

#include <gdal.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "core/copy_loops.hpp"

namespace ckn::gdal_io {
namespace {

constexpr Index piece_bytes = mib;    // a thread's share of a read
constexpr Index small_gap = 4 * kib;  // reading through one costs less than a system call

/// A box as equal runs of bytes, which follow one another in memory. `from` is the file.
struct Runs {
  Index start = 0;
  Index bytes = 0;
  std::vector<CopyLoop> loops;

  Runs(const RawLayout& raw, const Box& box)
      : start(raw.offset), bytes(size_of(raw.layout.type())) {
    for (int at = 0; at < raw.layout.rank(); ++at) {
      const Range range = box[raw.layout[at].axis];
      const Index stride = raw.strides[at];
      start += range.begin * stride;
      if (range.size() == 1) continue;
      if (loops.empty() && stride == bytes) {
        bytes *= range.size();
      } else if (!loops.empty() && stride == loops.back().from_stride * loops.back().count) {
        loops.back().count *= range.size();
      } else {
        loops.push_back({.count = range.size(), .from_stride = stride});
      }
    }
  }

  [[nodiscard]] Index count() const { return iteration_count(loops); }
  [[nodiscard]] Index offset(Index run) const { return start + offsets_at(loops, run).from; }
  [[nodiscard]] bool are_close() const {
    return !loops.empty() && bytes < small_gap && loops[0].from_stride < bytes + small_gap;
  }
};

/// Reads the bytes `part` of the box, each run with a call of its own.
void read_apart(const ByteFile& file, const Runs& runs, Range part, std::byte* into) {
  for (Index at = part.begin; at < part.end;) {
    const Index within = at % runs.bytes;
    const Index count = std::min(runs.bytes - within, part.end - at);
    file.read(runs.offset(at / runs.bytes) + within, std::span(into + at, count));
    at += count;
  }
}

/// Reads the bytes `part` of the box, which are whole runs, many runs and their gaps at a time.
void read_together(const ByteFile& file, const Runs& runs, Range part, std::byte* into) {
  const CopyLoop& row = runs.loops[0];
  std::vector<std::byte> span;
  for (Index run = part.begin / runs.bytes; run < part.end / runs.bytes;) {
    const Index count = std::min(
        {part.end / runs.bytes - run, row.count - run % row.count, piece_bytes / row.from_stride});
    span.resize((count - 1) * row.from_stride + runs.bytes);
    file.read(runs.offset(run), span);
    for (Index i = 0; i < count; ++i, ++run) {
      std::memcpy(into + run * runs.bytes, &span[i * row.from_stride], runs.bytes);
    }
  }
}

}  // namespace

RawLayout RawLayout::dense(const Layout& layout, Index offset) {
  RawLayout raw{.layout = layout, .offset = offset};
  Index stride = size_of(layout.type());
  for (int at = 0; at < layout.rank(); ++at) {
    raw.strides[at] = stride;
    stride *= layout[at].extent;
  }
  return raw;
}

Index RawLayout::end() const {
  Index last = offset;
  for (int at = 0; at < layout.rank(); ++at) last += (layout[at].extent - 1) * strides[at];
  return last + size_of(layout.type());
}

void swap_bytes(void* values, Index count, int size) {
  if (size != 2) return GDALSwapWordsEx(values, size, count, size);
  // GDAL takes four times as long over these, which is what most sensors write.
  for (auto& value : std::span(static_cast<std::uint16_t*>(values), count))
    value = std::rotl(value, 8);
}

void swap_bytes(const Array& values) {
  swap_bytes(values.data, values.layout.count(), static_cast<int>(size_of(values.type())));
}

void restore_signs(const Array& bytes) {
  dispatch<std::int16_t, float>(bytes.type(), [&]<class T>(T) {
    for (T& value : std::span(bytes.as<T>(), bytes.layout.count())) {
      if (value > INT8_MAX) value -= 0x100;
    }
  });
}

void read_raw(Cpu& cpu, const ByteFile& file, const RawLayout& raw, const Box& box, void* into) {
  const Runs runs(raw, box);
  const Index total = runs.count() * runs.bytes;
  const Index piece = runs.are_close() ? round_up(piece_bytes, runs.bytes) : piece_bytes;
  auto* target = static_cast<std::byte*>(into);
  const auto size = static_cast<int>(size_of(raw.layout.type()));
  const Index pieces = ceil_div(total, piece);
  cpu.parallel_for(pieces, file.is_shareable() ? 1 : pieces, [&](Range numbers) {
    for (Index number = numbers.begin; number < numbers.end; ++number) {
      const Range part{number * piece, std::min(total, (number + 1) * piece)};
      (runs.are_close() ? read_together : read_apart)(file, runs, part, target);
      if (raw.is_swapped) swap_bytes(target + part.begin, part.size() / size, size);
    }
  });
}

void write_raw(const File& file, const RawLayout& raw, const Box& box, const void* from) {
  const Runs runs(raw, box);
  const auto* source = static_cast<const std::byte*>(from);
  for (Index run = 0, count = runs.count(); run < count; ++run) {
    file.write(runs.offset(run), std::span(source + run * runs.bytes, runs.bytes));
  }
}

std::unique_ptr<Source> raw_source(Cpu& cpu, ByteFile file, const RawLayout& raw,
                                   Metadata metadata) {
  file.require_size(raw.end());
  const std::string path = file.path();
  return make_source(cpu, raw.layout, std::move(metadata), {path},
                     [&cpu, raw, file = std::move(file)](const Box& box, const Array& into) {
                       read_raw(cpu, file, raw, box, into.data);
                     });
}

}  // namespace ckn::gdal_io
