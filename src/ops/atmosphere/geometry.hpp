#pragma once

#include <optional>
#include <string>

#include "atmosphere/model/scene.hpp"
#include "ops/atmosphere/geometry_rasters.hpp"

namespace ckn {

/// The options that say from where and when a scene was seen.
struct GeometryOptions {
  Acquisition given;
  std::optional<double> relative_azimuth;
  std::string date;
  std::string time;

  void declare(OptionTable& options);
  [[nodiscard]] bool any() const;
};

struct Geometry {
  /// At the mean height of the ground.
  model::Scene scene;
  /// None unless an image gives the ground's height.
  std::optional<Terrain> terrain;
  /// The sensor's height above each ground, if it follows the terrain.
  std::optional<double> clearance_km;
};

/// Takes each value from the options, else from the request's images, else from the product.
Geometry find_geometry(Request& request, const GeometryOptions& options,
                       const Acquisition& product);

/// The sun's zenith angle that a file states, or that follows from its time and place.
std::optional<double> stated_sun_zenith(Request& request, const Source& cube);

}  // namespace ckn
