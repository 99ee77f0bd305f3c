#pragma once

#include <gdal.h>

#include <span>
#include <string>

#include "io/georeference.hpp"

namespace ckn::gdal_io {

/// Takes over a coordinate system, which may be null, and returns it as WKT.
std::string take_wkt(OGRSpatialReferenceH system);

/// Empty for a code that is not known.
std::string wkt_of_epsg(double code);

bool is_same_projection(const std::string& first, const std::string& second);

/// Moves the points' x and y to another coordinate system. False if there is no way there.
bool reproject(std::span<ControlPoint> points, const std::string& from, const std::string& to);

}  // namespace ckn::gdal_io
