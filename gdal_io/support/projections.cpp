#include "gdal_io/support/projections.hpp"

#include <cpl_conv.h>
#include <ogr_srs_api.h>

#include <algorithm>
#include <array>
#include <climits>
#include <memory>

namespace ckn::gdal_io {
namespace {

using System = std::unique_ptr<void, decltype(&OSRRelease)>;

}  // namespace

std::string take_wkt(OGRSpatialReferenceH system) {
  const System owner(system, OSRRelease);
  char* text = nullptr;
  const bool is_known = owner && OSRExportToWkt(system, &text) == OGRERR_NONE;
  std::string wkt = is_known ? text : "";
  CPLFree(text);
  return wkt;
}

std::string wkt_of_epsg(double code) {
  System system(OSRNewSpatialReference(nullptr), OSRRelease);
  const bool is_known = code > 0 && code < INT_MAX &&
                        OSRImportFromEPSG(system.get(), static_cast<int>(code)) == OGRERR_NONE;
  return is_known ? take_wkt(system.release()) : "";
}

bool is_same_projection(const std::string& first, const std::string& second) {
  if (first == second) return true;
  const System left(OSRNewSpatialReference(first.c_str()), OSRRelease);
  const System right(OSRNewSpatialReference(second.c_str()), OSRRelease);
  const std::array<const char*, 3> options{"IGNORE_DATA_AXIS_TO_SRS_AXIS_MAPPING=YES",
                                           "CRITERION=EQUIVALENT_EXCEPT_AXIS_ORDER_GEOGCRS"};
  return left && right && OSRIsSameEx(left.get(), right.get(), options.data()) != 0;
}

bool reproject(std::span<ControlPoint> points, const std::string& from, const std::string& to) {
  if (is_same_projection(from, to)) return true;
  const System source(OSRNewSpatialReference(from.c_str()), OSRRelease);
  const System target(OSRNewSpatialReference(to.c_str()), OSRRelease);
  if (!source || !target) return false;
  OSRSetAxisMappingStrategy(source.get(), OAMS_TRADITIONAL_GIS_ORDER);
  OSRSetAxisMappingStrategy(target.get(), OAMS_TRADITIONAL_GIS_ORDER);
  const std::unique_ptr<void, decltype(&OCTDestroyCoordinateTransformation)> way(
      OCTNewCoordinateTransformation(source.get(), target.get()),
      OCTDestroyCoordinateTransformation);
  return way && std::ranges::all_of(points, [&](ControlPoint& point) {
           return OCTTransform(way.get(), 1, &point.x, &point.y, nullptr) != 0;
         });
}

}  // namespace ckn::gdal_io
