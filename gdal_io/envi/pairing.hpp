#pragma once

#include <optional>
#include <string>
#include <vector>

namespace ckn::gdal_io {

// Which header belongs to which data file: x.img has x.img.hdr, or failing that x.hdr.

/// The files that are `stem` with ".hdr" added, in any usual case, and the one that we read.
std::vector<std::string> headers_at(const std::string& stem);
std::optional<std::string> header_at(const std::string& stem);

bool is_envi_header(const std::string& path);

/// None if there is no such file, or if it is not an ENVI header.
std::optional<std::string> header_of(const std::string& data);

/// The same for a file that is in no format of its own.
std::optional<std::string> header_of_raw(const std::string& data);

/// The files that `header` may describe. Those in formats that carry their own structure, such as
/// TIFF, are listed only if there are no others, or if the header says that it is a TIFF's.
std::vector<std::string> data_files_of(const std::string& header);

/// The header that describes this TIFF and nothing else, if there is one.
std::optional<std::string> header_of_tiff(const std::string& tiff);

/// Whether the extension is that of a text, an archive or another companion of images.
bool has_companion_extension(const std::string& path);

/// Whether the extension is that of an image format other than raw data.
bool has_structured_extension(const std::string& path);

}  // namespace ckn::gdal_io
