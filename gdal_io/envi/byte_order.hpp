#pragma once

#include "gdal_io/support/raw.hpp"

namespace ckn::gdal_io {

/// For a header without `byte order`: whether the file's bytes must be swapped, by which order
/// gives values like an image's. It refuses if the values do not show that.
bool is_swapped_by_values(const ByteFile& file, const RawLayout& raw, const Origin& header);

}  // namespace ckn::gdal_io
