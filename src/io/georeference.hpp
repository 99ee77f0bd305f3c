#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace ckn {

/// A place in an image, counted from the outer corner of its first pixel, and on the map.
struct ControlPoint {
  double sample = 0;
  double line = 0;
  double x = 0;
  double y = 0;
  double z = 0;
};

/// Rational polynomial coefficients: the offsets and then the scales of line, sample, latitude,
/// longitude and height, and 20 terms each for line over line and sample over sample.
using Rpc = std::array<double, 90>;

/// Where an image lies on the map.
struct Georeference {
  std::optional<std::array<double, 6>> geotransform;  ///< in GDAL's order
  std::string projection;                             ///< WKT
  std::vector<ControlPoint> control_points;           ///< only where there is no geotransform
  std::optional<Rpc> rpc;

  /// For an image whose corner lies at `corner` of this one, with pixels `step` times as large.
  [[nodiscard]] Georeference resampled(std::array<double, 2> corner,
                                       std::array<double, 2> step = {1, 1}) const;
  /// Five numbers for each control point, as reports and HDF5 files list them.
  [[nodiscard]] std::vector<double> control_point_list() const;
};

}  // namespace ckn
