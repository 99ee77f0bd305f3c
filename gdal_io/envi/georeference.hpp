#pragma once

#include <string>

#include "gdal_io/envi/header.hpp"

namespace ckn::gdal_io {

/// From `map info`, `geo points` and `rpc info`.
Georeference georeference_of(const EnviHeader& header);
/// The lines of a header that state a georeference.
std::string georeference_lines(Georeference georeference, const Origin& origin);

}  // namespace ckn::gdal_io
