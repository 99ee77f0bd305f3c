#pragma once

#include <functional>

#include "gdal_io/support/filters.hpp"
#include "io/pieces.hpp"

namespace ckn::gdal_io {

/// An array in blocks of equal size, each packed on its own: HDF5's chunks, or a TIFF's tiles or
/// strips. A block at the array's edge is padded, but may end early on the axis `slowest`.
struct PackedBlocks {
  /// The unpacked bytes of the block that holds this box.
  using Open = std::function<Stream(const Box& block)>;

  Layout block;  ///< in the stored order
  Axis slowest;  ///< no axis after it has more than one index in a block
  /// Turns a dense array of whole steps along that axis into this machine's values, in place.
  std::function<void(const Array&)> restore;

  /// Hands the values of a box of whole blocks to `take`. It throws if a block is damaged.
  void unpack(Cpu& cpu, const Box& box, const Open& open, const BoxAction& take) const;

  /// The part of a block that is unpacked at once, and then passed on from the processor's cache.
  [[nodiscard]] Layout piece() const;
};

}  // namespace ckn::gdal_io
