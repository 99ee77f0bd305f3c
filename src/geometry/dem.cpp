#include "geometry/dem.hpp"

#include <algorithm>
#include <cmath>

#include "atmosphere/interpolation.hpp"
#include "core/error.hpp"

namespace ckn {

ElevationRange elevation_range(const geometry::HeightTally& heights, std::string_view name,
                               Report& report) {
  using geometry::max_height_m;
  using geometry::min_height_m;
  if (heights.in_feet > 0) {
    fail(Status::bad_data,
         "{}: got a height of {:g}, expected metres; if it is in feet, its file must state that "
         "unit",
         name, heights.in_feet);
  }
  if (heights.valid == 0) {
    fail(Status::bad_data, "{}: found no height between {} and {}, expected metres above sea level",
         name, min_height_m, max_height_m);
  }
  if (heights.strange > 0) {
    report.warn(fmt::format("{}: {} heights are not between {} and {} metres, and count as missing",
                            name, heights.strange, min_height_m, max_height_m));
  }
  const double mean_m = static_cast<double>(heights.sum) / static_cast<double>(heights.valid) /
                        geometry::HeightTally::units_per_metre;
  return {heights.min_m * 1e-3, mean_m * 1e-3, heights.max_m * 1e-3};
}

std::vector<double> elevation_nodes(const ElevationRange& range) {
  // Less relief than this changes reflectance by under 0.001.
  constexpr double min_relief_km = 0.02;
  constexpr double step_km = 0.4;
  constexpr Index max_nodes = 8;
  const double relief_km = range.max_km - range.min_km;
  if (relief_km < min_relief_km) return {};
  const auto steps = static_cast<Index>(std::ceil(relief_km / step_km));
  return evenly_spaced(range.min_km, range.max_km, std::min(steps + 1, max_nodes));
}

}  // namespace ckn
