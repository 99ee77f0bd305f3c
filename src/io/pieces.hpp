#pragma once

#include <functional>

#include "core/cpu.hpp"

namespace ckn {

/// Does something with the values of a box.
using BoxAction = std::function<void(const Box& box, const Array& values)>;

/// Calls `action(piece, scratch)` over pieces of a box of `layout`, with a dense host array for the
/// piece. Pieces are small enough to stay in cache while they are converted or transposed.
void for_each_piece(Cpu& cpu, const Layout& layout, const Box& box, const BoxAction& action);

/// Move a box of `layout` to or from a host array of any type and axis order, with a function that
/// takes only dense arrays as the layout has them.
void read_by_pieces(Cpu& cpu, const Layout& layout, const Box& box, const Array& into,
                    const BoxAction& read_dense);
void write_by_pieces(Cpu& cpu, const Layout& layout, const Box& box, const Array& from,
                     const BoxAction& write_dense);

}  // namespace ckn
