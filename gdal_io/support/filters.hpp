// A packed block is a stream of bytes, and each filter that made it is undone by another stream.
#pragma once

#include <memory>
#include <span>

#include "core/cpu.hpp"
#include "gdal_io/support/byte_file.hpp"

namespace ckn::gdal_io {

class ByteStream {
 public:
  ByteStream() = default;
  ByteStream(const ByteStream&) = delete;
  ByteStream& operator=(const ByteStream&) = delete;
  virtual ~ByteStream() = default;

  /// The number of bytes read, which is fewer only at the end. Checksums have passed by then.
  virtual Index read(std::span<std::byte> into) = 0;
};

using Stream = std::unique_ptr<ByteStream>;

/// Throws unless a block is as it should be.
void require_sound(bool is_sound);

Stream bytes_in(const ByteFile& file, Range place);
Stream bytes_in(Buffer buffer, Index count);

/// Unpacks zlib's format piece by piece, so that a large block needs no more memory than a small.
Stream inflated(Stream packed);

// These hold all of their input, which must be shorter than `max_bytes`.

/// Undoes HDF5's shuffle, which sorts the bytes of the values by their significance.
Stream unshuffled(Cpu& cpu, Stream shuffled, DType type, Index max_bytes);
/// Checks and removes the Fletcher checksum that HDF5 has appended.
Stream without_checksum(Cpu& cpu, Stream summed, Index max_bytes);

/// Puts together `count` values from planes of their first bytes, their second, and so on.
void weave_planes(const std::byte* first_plane, Index plane_step, DType type, Index count,
                  std::byte* into);

}  // namespace ckn::gdal_io
