#pragma once

#include <cmath>
#include <string>
#include <vector>

#include "atmosphere/table.hpp"
#include "core/report.hpp"

namespace ckn::gdal_io {

/// Radiative-transfer runs as another program left them: one for each point of a grid of any axes.
struct ModelGrid {
  struct Run {
    std::vector<double> point;  ///< a coordinate for each of `axes`
    std::vector<float> path_radiance;
    std::vector<float> gain;
    std::vector<float> spherical_albedo;
    double sun_cosine = NAN;  ///< of its zenith angle, if known
  };

  std::vector<double> wavelengths_nm;
  std::vector<double> fwhm_nm;
  std::vector<std::string> axes;  ///< by ISOFIT's names: AOT550, H2OSTR, observer_zenith, ...
  std::vector<Run> runs;
  bool is_sun_estimated = false;  ///< from its light, in which its distance is mixed up
};

/// Keeps the aerosol and vapor axes, and interpolates linearly along any other: to its coordinate
/// if one is given, and else, with a warning, to its middle. It throws if the grid has holes.
Table table_from_grid(const ModelGrid& grid, const std::string& path,
                      const TableCoordinates& coordinates, Report& report);

}  // namespace ckn::gdal_io
