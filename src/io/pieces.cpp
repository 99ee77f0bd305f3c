// Reading and writing by pieces, where the caller's array has another type or axis order.

#include "io/pieces.hpp"

#include "core/tiling.hpp"
#include "io/sink.hpp"
#include "io/source.hpp"

namespace ckn {
namespace {

constexpr Index piece_bytes = 4 * mib;

/// Whether `array` can stand in for a dense array of `layout` with no copy.
bool is_stored_as(const Array& array, const Layout& layout) {
  if (array.type() != layout.type() || !array.on_host()) return false;
  const Array dense = Array::dense(nullptr, layout);
  for (const auto& [axis, extent] : layout.dimensions()) {
    if (array.extent(axis) != extent) return false;
    if (extent > 1 && array.stride(axis) != dense.stride(axis)) return false;
  }
  return true;
}

/// Pieces that lie in few long runs. A BSQ file takes each band's lines of a piece in one write.
Tiling in_long_runs(const Layout& layout, const Box& box) {
  const Layout part = layout.part(box);
  if (part.bytes() <= piece_bytes) return {box, {}};
  const Dimension slowest = part[part.rank() - 1];
  const Index steps = piece_bytes / (part.bytes() / slowest.extent);
  if (steps == 0) return Tiling::of_pieces(layout, box, piece_bytes);
  return {box, {{slowest.axis, steps}}};
}

void for_each_of(Cpu& cpu, const Layout& layout, const Tiling& pieces, const BoxAction& action) {
  const Buffer scratch = cpu.allocate(layout.part(pieces.tile(0)).bytes());
  for (Index number = 0; number < pieces.count(); ++number) {
    const Box piece = pieces.tile(number);
    action(piece, scratch.as_array(layout.part(piece)));
  }
}

}  // namespace

void for_each_piece(Cpu& cpu, const Layout& layout, const Box& box, const BoxAction& action) {
  for_each_of(cpu, layout, Tiling::of_pieces(layout, box, piece_bytes), action);
}

void read_by_pieces(Cpu& cpu, const Layout& layout, const Box& box, const Array& into,
                    const BoxAction& read_dense) {
  const Box inside = layout.clip(box);
  const Layout part = layout.part(inside);
  if (part.count() == 0) return;
  if (is_stored_as(into, part)) return read_dense(inside, Array::dense(into.data, part));
  for_each_piece(cpu, layout, inside, [&](const Box& piece, const Array& scratch) {
    read_dense(piece, scratch);
    cpu.copy(scratch, into.slice(piece.relative_to(inside)));
  });
}

void write_by_pieces(Cpu& cpu, const Layout& layout, const Box& box, const Array& from,
                     const BoxAction& write_dense) {
  const Box inside = layout.clip(box);
  const Layout part = layout.part(inside);
  if (part.count() == 0) return;
  if (is_stored_as(from, part)) return write_dense(inside, Array::dense(from.data, part));
  for_each_of(cpu, layout, in_long_runs(layout, inside),
              [&](const Box& piece, const Array& scratch) {
                cpu.copy(from.slice(piece.relative_to(inside)), scratch);
                write_dense(piece, scratch);
              });
}

void Source::read(const Box& box, const Array& into) {
  read_by_pieces(cpu_, layout_, box, into, std::bind_front(&Source::read_dense, this));
}

void Sink::write(const Box& box, const Array& from) {
  write_by_pieces(cpu_, layout_, box, from, std::bind_front(&Sink::write_dense, this));
}

}  // namespace ckn
