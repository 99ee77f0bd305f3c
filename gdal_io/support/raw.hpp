#pragma once

#include <memory>

#include "gdal_io/support/byte_file.hpp"
#include "gdal_io/support/origin.hpp"
#include "io/source.hpp"

namespace ckn::gdal_io {

/// Where an uncompressed array lies in a file.
struct RawLayout {
  Layout layout;  ///< in the file's order
  Index offset = 0;
  std::array<Index, max_rank> strides{};  ///< in bytes
  bool is_swapped = false;                ///< whether its byte order is not this machine's

  static RawLayout dense(const Layout& layout, Index offset = 0);

  /// The offset just past its last value.
  [[nodiscard]] Index end() const;
};

/// Reverses the bytes of each of `count` values of this size.
void swap_bytes(void* values, Index count, int size);
/// The same for a dense array.
void swap_bytes(const Array& values);
/// For signed bytes that have been read as unsigned ones, into a dense array of a wider type.
void restore_signs(const Array& bytes);

/// Move a box, which is inside the layout and not empty, between a file and dense memory.
void read_raw(Cpu& cpu, const ByteFile& file, const RawLayout& raw, const Box& box, void* into);
void write_raw(const File& file, const RawLayout& raw, const Box& box, const void* from);

/// Refuses a file that is too short for `raw`.
std::unique_ptr<Source> raw_source(Cpu& cpu, ByteFile file, const RawLayout& raw,
                                   Metadata metadata = {});

}  // namespace ckn::gdal_io
