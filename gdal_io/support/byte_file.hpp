#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "gdal_io/support/libraries.hpp"
#include "platform/file.hpp"

namespace ckn::gdal_io {

/// Reads bytes at offsets, from a file on disk or at one of GDAL's virtual paths.
class ByteFile {
 public:
  explicit ByteFile(std::string path);
  explicit ByteFile(File file) : path_(file.name()), file_(std::move(file)) {}

  [[nodiscard]] const std::string& path() const { return path_; }
  /// None for a virtual path.
  [[nodiscard]] const File& on_disk() const { return file_; }
  [[nodiscard]] Index size() const;
  /// Refuses a file with fewer bytes.
  void require_size(Index bytes) const;
  /// Whether several threads may read at once.
  [[nodiscard]] bool is_shareable() const { return virtual_file_ == nullptr; }

  void read(Index offset, std::span<std::byte> into) const;
  /// The number of bytes read, which is fewer at the end of the file.
  [[nodiscard]] Index read_some(Index offset, std::span<std::byte> into) const;
  /// `count` bytes, or as many as the file has.
  [[nodiscard]] std::string bytes_from(Index offset, Index count) const;
  [[nodiscard]] std::string head(Index count) const { return bytes_from(0, count); }

 private:
  std::string path_;
  File file_;
  std::unique_ptr<VSILFILE, Closer<VSIFCloseL>> virtual_file_;
};

/// The unsigned number that some bytes hold, or `max_array_bytes` if that is less.
Index binary_number(std::string_view bytes, bool is_big_endian);

}  // namespace ckn::gdal_io
