#pragma once

#include "gdal_io/envi/header.hpp"

namespace ckn::gdal_io {

/// The geotransform of `map info`, with rotation as GDAL reads it, about any tie pixel.
std::optional<std::array<double, 6>> geotransform_of(const EnviHeader& header);

/// The coordinate system as WKT, or nothing.
std::string projection_of(const EnviHeader& header);

/// The lines of a header that state a grid and a coordinate system. It warns if `map info` cannot.
std::string map_info_lines(const Georeference& georeference, const Origin& origin);

}  // namespace ckn::gdal_io
