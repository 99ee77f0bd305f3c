// What a digital elevation model (DEM) says about a scene as a whole.
#pragma once

#include <string_view>
#include <vector>

#include "core/report.hpp"
#include "kernels/geometry/heights.hpp"

namespace ckn {

/// Elevations beyond these are fill.
inline constexpr double min_elevation_km = geometry::min_height_m / 1000;
inline constexpr double max_elevation_km = geometry::max_height_m / 1000;

struct ElevationRange {
  double min_km = max_elevation_km;
  double mean_km = 0;
  double max_km = min_elevation_km;
};

/// Throws if the heights cannot be metres. `name` starts the messages.
ElevationRange elevation_range(const geometry::HeightTally& heights, std::string_view name,
                               Report& report);

/// Evenly spaced over the range, close enough to interpolate between; none if the scene is flat.
std::vector<double> elevation_nodes(const ElevationRange& range);

}  // namespace ckn
