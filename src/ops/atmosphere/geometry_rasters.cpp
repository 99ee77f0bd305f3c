#include "ops/atmosphere/geometry_rasters.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "atmosphere/model/scene.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "core/tiling.hpp"
#include "core/xyz.hpp"
#include "ops/atmosphere/map_bands.hpp"

namespace ckn {
namespace {

using model::degree;

/// Angles and positions change slowly along a scene, so this many lines stand for all.
constexpr Index sampled_lines = 32;

/// Calls `visit` with the bands of each pixel in a part of a source.
void visit_pixels(Source& source, const Box& part, const auto& visit) {
  const Layout by_pixel =
      source.layout().with_type(DType::float32).reordered(axes_of(Interleave::bip));
  const Index bands = by_pixel.extent(Axis::band);
  const Tiling pieces = Tiling::of_spectra(by_pixel, part, mib);
  std::vector<float> values;
  for (Index number = 0; number < pieces.count(); ++number) {
    const Layout piece = by_pixel.part(pieces.tile(number));
    values.resize(piece.count());
    source.read(pieces.tile(number), Array::dense(values.data(), piece));
    for (Index at = 0; at < std::ssize(values); at += bands) visit(&values[at]);
  }
}

/// The same for a few evenly spread lines, with the `wanted` bands in their quantities' units.
template <std::size_t Count>
void visit_sampled_lines(Source& source, const std::array<MapBand, Count>& wanted,
                         const std::vector<Index>& bands, const auto& visit) {
  std::array<double, Count> factors{};
  // One unit of the file cannot be that of all its bands.
  for (std::size_t at = 0; at < Count; ++at)
    factors[at] = unit_factor(source.metadata(), bands[at], wanted[at].quantity).value_or(1);
  const Index lines = source.layout().extent(Axis::line);
  const Index count = std::min(lines, sampled_lines);
  for (Index number = 0; number < count; ++number) {
    const Index line = (2 * number + 1) * lines / (2 * count);
    visit_pixels(source, Box().with(Axis::line, {line, line + 1}), [&](const float* pixel) {
      std::array<double, Count> values{};
      for (std::size_t at = 0; at < Count; ++at) values[at] = pixel[bands[at]] * factors[at];
      visit(values, pixel);
    });
  }
}

/// False for NaN, and for fill values that a header does not declare.
bool is_within(double value, double least, double most) { return value >= least && value <= most; }

/// A sum of unit vectors, which has no trouble where an azimuth wraps around.
struct Direction {
  void add(double zenith, double azimuth) {
    east += std::sin(zenith * degree) * std::sin(azimuth * degree);
    north += std::sin(zenith * degree) * std::cos(azimuth * degree);
    up += std::cos(zenith * degree);
    ++count;
  }
  [[nodiscard]] double zenith() const { return std::atan2(std::hypot(east, north), up) / degree; }
  [[nodiscard]] double azimuth() const { return std::atan2(east, north) / degree; }

  double east = 0;
  double north = 0;
  double up = 0;
  Index count = 0;
};

constexpr std::string_view sensor_words = "sensor view observer satellite vza vaa";
constexpr std::array<MapBand, 5> obs_bands{{
    {"path length", Quantity::length, "path range"},
    {"to-sensor azimuth", Quantity::angle, sensor_words, "azi vaa"},
    {"to-sensor zenith", Quantity::angle, sensor_words, "zen vza"},
    {"to-sun azimuth", Quantity::angle, "sun solar saa", "azi saa"},
    {"to-sun zenith", Quantity::angle, "sun solar sza", "zen sza"},
}};
constexpr std::array<MapBand, 3> loc_bands{
    {{"longitude", Quantity::angle, "lon"}, {"latitude", Quantity::angle, "lat"}, elevation_band}};

std::vector<Index> require_bands(Request& request, std::string_view name,
                                 std::span<const MapBand> wanted, Index most,
                                 std::string_view expected) {
  const Source& source = request.input(name);
  require_xyz(name, source.layout());
  const Index count = source.layout().extent(Axis::band);
  const bool has_usual_count = count >= std::ssize(wanted) && count <= most;
  if (auto found = find_bands(source, wanted, has_usual_count)) return *std::move(found);
  fail(Status::bad_data, "{}: got {} bands{}, expected {}", name, count,
       has_usual_count ? " whose names give another order" : "", expected);
}

std::vector<Index> open_loc(Request& request) {
  std::vector<Index> bands =
      require_bands(request, "loc", loc_bands, 3,
                    "3: longitude, latitude and elevation in metres; for an EMIT file give "
                    "--elevation NETCDF:FILE:/location/elev instead");
  request.without_fill("loc", {0, 0});
  request.physical("loc");
  return bands;
}

/// Whether a band in the place of a zenith angle is named as the angle above the horizon.
bool is_elevation_angle(const Source& obs, Index band) {
  const std::vector<std::string>& names = obs.metadata().band_names;
  const std::string name = names.empty() ? "" : lowercase(names[band]);
  return name.find("elev") != name.npos && name.find("zen") == name.npos;
}

/// The Earth's distance from the sun is the eleventh band, wherever its name does not say.
std::optional<Index> distance_band(const Source& obs) {
  constexpr Index usual = 10;
  constexpr MapBand distance{"sun distance", Quantity::length, "earth sun", "dist"};
  if (const auto named = find_bands(obs, {&distance, 1}, false)) return named->front();
  return obs.layout().extent(Axis::band) > usual ? std::optional(usual) : std::nullopt;
}

}  // namespace

Observation read_observation(Request& request) {
  const std::vector<Index> bands =
      require_bands(request, "obs", obs_bands, 13,
                    "11, starting with path length in metres, to-sensor azimuth and "
                    "zenith, and to-sun azimuth and zenith");
  Source& obs = request.physical("obs");
  const std::optional<Index> distance = distance_band(obs);
  const bool has_view_elevation = is_elevation_angle(obs, bands[2]);
  const bool has_sun_elevation = is_elevation_angle(obs, bands[4]);
  Direction sun;
  Direction view;
  double metres = 0;
  std::optional<double> sun_distance;
  visit_sampled_lines(obs, obs_bands, bands, [&](const auto& values, const float* pixel) {
    auto [path, view_azimuth, view_zenith, sun_azimuth, sun_zenith] = values;
    if (has_view_elevation) view_zenith = 90 - view_zenith;
    if (has_sun_elevation) sun_zenith = 90 - sun_zenith;
    const bool is_valid = path > 0 && path < 1e10 && is_within(view_zenith, -90, 90) &&
                          is_within(sun_zenith, 0, 180) && is_within(view_azimuth, -360, 360) &&
                          is_within(sun_azimuth, -360, 360);
    if (!is_valid) return;
    sun.add(sun_zenith, sun_azimuth);
    view.add(view_zenith, view_azimuth);
    metres += path * std::cos(view_zenith * degree);
    if (distance && is_within(pixel[*distance], 0.98, 1.02)) sun_distance = pixel[*distance];
  });
  if (sun.count == 0) {
    fail(Status::bad_data,
         "obs: found no valid pixel, expected a positive path length and then the azimuth and "
         "zenith of the sensor and of the sun in degrees");
  }
  return {.sun_zenith = sun.zenith(),
          .sun_azimuth = sun.azimuth(),
          .view_zenith = view.zenith(),
          .view_azimuth = view.azimuth(),
          .sensor_above_ground_km = metres / 1000 / static_cast<double>(view.count),
          .sun_distance_au = sun_distance};
}

Location read_location(Request& request) {
  Direction from_centre;
  const std::vector<Index> bands = open_loc(request);
  visit_sampled_lines(request.input("loc"), loc_bands, bands,
                      [&](const auto& values, const float* /*pixel*/) {
                        const auto [longitude, latitude, height] = values;
                        if (is_within(longitude, -360, 360) && is_within(latitude, -90, 90))
                          from_centre.add(90 - latitude, longitude);
                      });
  if (from_centre.count == 0) {
    fail(Status::bad_data, "loc: found no valid pixel, expected longitude and latitude in degrees");
  }
  return {.latitude = 90 - from_centre.zenith(), .longitude = from_centre.azimuth()};
}

Terrain read_terrain(Request& request) {
  const std::string_view name = request.has("elevation") ? "elevation" : "loc";
  if (name == "loc") {
    Metadata& metadata =
        request.select(name, Axis::band, {{open_loc(request).back()}}, name).metadata();
    if (!unit_factor(metadata, 0, Quantity::length))
      metadata.units.clear();  // they are the angles'
  }
  Terrain terrain{.input = name, .lowest_km = highest_ground_km, .highest_km = lowest_ground_km};
  Index valid = 0;
  Index strange = 0;
  visit_pixels(open_map(request, name, elevation_band), {}, [&](const float* metres) {
    const double km = *metres * 1e-3;
    // Fill is 9999, or far higher.
    if (km > highest_ground_km && km < 30 && *metres != 9999) {
      fail(Status::bad_data,
           "{}: got a height of {:g}, expected metres; if it is in feet, its file must state that "
           "unit",
           name, *metres);
    }
    if (!is_within(km, lowest_ground_km, highest_ground_km)) {
      strange += std::isnan(km) ? 0 : 1;
      return;
    }
    terrain.lowest_km = std::min(terrain.lowest_km, km);
    terrain.highest_km = std::max(terrain.highest_km, km);
    terrain.mean_km += km;
    ++valid;
  });
  if (valid == 0) {
    fail(Status::bad_data, "{}: found no height between {} and {}, expected metres above sea level",
         name, 1000 * lowest_ground_km, 1000 * highest_ground_km);
  }
  if (strange > 0) {
    request.report().warn(
        fmt::format("{}: {} heights are not between {} and {} metres, and count as missing", name,
                    strange, 1000 * lowest_ground_km, 1000 * highest_ground_km));
  }
  terrain.mean_km /= static_cast<double>(valid);
  return terrain;
}

}  // namespace ckn
