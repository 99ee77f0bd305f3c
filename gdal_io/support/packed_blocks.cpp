#include "gdal_io/support/packed_blocks.hpp"

#include <algorithm>

#include "core/tiling.hpp"

namespace ckn::gdal_io {
namespace {

/// `box` is the part of the block that is not padding.
void unpack_block(const PackedBlocks& blocks, const Box& box, ByteStream& stream,
                  const Buffer& buffer, const BoxAction& take) {
  const Axis axis = blocks.slowest;
  const Layout piece = blocks.piece();
  const Index step_bytes = piece.bytes() / piece.extent(axis);
  const Index end = box[axis].begin + blocks.block.extent(axis);
  for (Index first = box[axis].begin; first < end; first += piece.extent(axis)) {
    const Index last = std::min(first + piece.extent(axis), end);
    const Index count =
        stream.read(std::span(buffer.data<std::byte>(), (last - first) * step_bytes));
    const Box part = box.with(axis, {first, std::min(last, box[axis].end)});
    if (part[axis].size() <= 0) continue;
    const Array values = buffer.as_array(piece.with_extent(axis, part[axis].size()));
    require_sound(count >= values.layout.bytes());
    blocks.restore(values);
    take(part, values.slice(part.relative_to(part)));
  }
  require_sound(stream.read(std::span(buffer.data<std::byte>(), step_bytes)) == 0);
}

}  // namespace

Layout PackedBlocks::piece() const {
  const Index steps = 256 * kib / block.with_extent(slowest, 1).bytes();
  return block.with_extent(slowest, std::clamp<Index>(steps, 1, block.extent(slowest)));
}

void PackedBlocks::unpack(Cpu& cpu, const Box& box, const Open& open, const BoxAction& take) const {
  std::vector<Tiling::Cut> cuts;
  Layout shape = block;
  for (const auto& [axis, length] : block.dimensions()) {
    cuts.insert(cuts.begin(), {axis, length});
    shape = shape.with_extent(axis, box[axis].size());
  }
  const Tiling blocks(box, std::move(cuts));
  const Buffer buffer = cpu.allocate(piece().bytes());
  if (blocks.count() == 1) return unpack_block(*this, box, *open(box), buffer, take);

  // Small blocks are put together first, since each would be a scatter of short writes.
  const OwnedArray group = cpu.allocate(shape);
  const BoxAction gather = [&](const Box& part, const Array& values) {
    cpu.copy(values, group.slice(part.relative_to(box)));
  };
  for (Index number = 0; number < blocks.count(); ++number) {
    const Box one = blocks.tile(number);
    unpack_block(*this, one, *open(one), buffer, gather);
  }
  take(box, group);
}

}  // namespace ckn::gdal_io
