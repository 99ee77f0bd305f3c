#include "gdal_io/support/byte_file.hpp"

#include "gdal_io/support/limits.hpp"
#include "gdal_io/support/paths.hpp"

namespace ckn::gdal_io {

ByteFile::ByteFile(std::string path) : path_(std::move(path)) {
  if (!is_virtual(path_)) {
    file_ = File(path_, File::Mode::read);
    return;
  }
  const LibraryScope scope;
  virtual_file_.reset(VSIFOpenL(path_.c_str(), "rb"));
  if (virtual_file_ == nullptr) fail(Status::file_error, "{}: cannot open it", path_);
}

Index ByteFile::size() const {
  if (file_) return file_.size();
  const LibraryScope scope;
  if (VSIFSeekL(virtual_file_.get(), 0, SEEK_END) != 0 || !scope.failure().empty()) {
    fail(Status::file_error, "{}: cannot read to its end ({})", path_, scope.reason());
  }
  return static_cast<Index>(VSIFTellL(virtual_file_.get()));
}

void ByteFile::require_size(Index bytes) const {
  if (const Index found = size(); found < bytes)
    fail(Status::bad_data, "{}: cut short; {} bytes expected, {} found", path_, bytes, found);
}

Index ByteFile::read_some(Index offset, std::span<std::byte> into) const {
  if (file_) return file_.read_some(offset, into);
  const LibraryScope scope;
  if (VSIFSeekL(virtual_file_.get(), offset, SEEK_SET) != 0) return 0;
  const std::size_t count = VSIFReadL(into.data(), 1, into.size(), virtual_file_.get());
  if (!scope.failure().empty()) {
    fail(Status::file_error, "{}: cannot read ({})", path_, scope.failure());
  }
  return static_cast<Index>(count);
}

void ByteFile::read(Index offset, std::span<std::byte> into) const {
  if (read_some(offset, into) != std::ssize(into)) {
    fail(Status::file_error, "{}: cut short; it ends before byte {}", path_,
         offset + std::ssize(into));
  }
}

std::string ByteFile::bytes_from(Index offset, Index count) const {
  std::string bytes(count, '\0');
  bytes.resize(read_some(offset, std::as_writable_bytes(std::span(bytes))));
  return bytes;
}

Index binary_number(std::string_view bytes, bool is_big_endian) {
  std::uint64_t number = 0;
  for (std::size_t at = 0; at < bytes.size(); ++at)
    number =
        number << 8 | static_cast<unsigned char>(bytes[is_big_endian ? at : bytes.size() - 1 - at]);
  return static_cast<Index>(std::min<std::uint64_t>(number, max_array_bytes));
}

}  // namespace ckn::gdal_io
