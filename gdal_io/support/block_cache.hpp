#pragma once

#include <memory>

#include "gdal_io/support/raw.hpp"
#include "io/pieces.hpp"

namespace ckn::gdal_io {

/// A way to a source's values that several threads may take at once.
struct Decoder {
  /// Hands the values of a box of whole blocks to `take`, in any parts. If it throws an `Error`,
  /// the source is read instead, and says what is wrong.
  std::function<void(const Box& box, const BoxAction& take)> decode;
  /// The memory that one call needs for a box of one block.
  Index working_bytes = 0;
};

/// A view of a source that is stored in blocks with the extents of `block`, and has to decode a
/// whole block for any part of it. As a job goes down the lines, each block is decoded once,
/// however the slabs are cut: blocks wait in memory or, past `cache_bytes`, in scratch files.
/// With a `decoder`, threads that a read leaves idle decode what the next reads will need.
std::unique_ptr<Source> with_block_cache(Cpu& cpu, std::unique_ptr<Source> source,
                                         const Layout& block, Index cache_bytes,
                                         Decoder decoder = {});

/// A raw array in an archive is unpacked from its start for each step back, which every slab of
/// lines takes if the bands are stored one after another. This caches those; others pass.
std::unique_ptr<Source> with_cache_if_packed(Cpu& cpu, std::unique_ptr<Source> raw,
                                             Index cache_bytes);

/// The block in which such an array is best read.
Layout block_of_packed_bands(const Layout& layout, Index cache_bytes);

}  // namespace ckn::gdal_io
