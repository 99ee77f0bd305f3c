#pragma once

// Every sensor's layout. To add one, add an entry here, a row to docs/formats.md, and an imitation
// to tests/io/test_products.py.

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace ckn::gdal_io {

/// How stored numbers become physical, beyond the usual attributes.
enum class Encoding : std::uint8_t {
  usual,
  prisma,         ///< two detectors, bands from long to short, and scales in the file's attributes
  neon_radiance,  ///< whole and fractional parts in two arrays
};

/// Where a product states its map grid, beyond CF coordinates.
enum class MapGrid : std::uint8_t { usual, neon, prisma, hdf_eos };

/// A cube in an HDF5 or netCDF file. Addresses are as for `ArrayOpener::near`.
struct ContainerProduct {
  std::string_view name;
  std::string_view cube;  ///< "*" stands for any part of a name
  std::string_view axes;  ///< slowest first
  std::string_view wavelengths;
  std::string_view fwhm;
  std::string_view units;      ///< if the file states none
  std::optional<double> fill;  ///< likewise
  std::string_view divisor;    ///< the address of a number that stored values are divided by
  Encoding encoding = Encoding::usual;
  MapGrid grid = MapGrid::usual;
  std::optional<double> orbit_km;     ///< nominal
  std::optional<double> view_zenith;  ///< of a sensor that is never pointed
};

inline constexpr std::array container_products{
    ContainerProduct{.name = "EMIT L1B",
                     .cube = "/radiance",
                     .axes = "line,sample,band",
                     .wavelengths = "/sensor_band_parameters/wavelengths",
                     .fwhm = "/sensor_band_parameters/fwhm",
                     .units = "uW/cm2/nm/sr",
                     .fill = -9999,
                     .orbit_km = 420,
                     .view_zenith = 0},
    ContainerProduct{.name = "EMIT L2A",
                     .cube = "/reflectance",
                     .axes = "line,sample,band",
                     .wavelengths = "/sensor_band_parameters/wavelengths",
                     .fwhm = "/sensor_band_parameters/fwhm",
                     .fill = -9999},
    ContainerProduct{.name = "AVIRIS-3 L1B",
                     .cube = "/radiance/radiance",
                     .axes = "band,line,sample",
                     .wavelengths = "wavelength",
                     .fwhm = "fwhm",
                     .units = "uW/cm2/nm/sr",
                     .fill = -9999},
    ContainerProduct{.name = "AVIRIS-3 L2A",
                     .cube = "/reflectance/reflectance",
                     .axes = "band,line,sample",
                     .wavelengths = "wavelength",
                     .fwhm = "fwhm",
                     .fill = -9999},
    ContainerProduct{.name = "PRISMA",
                     .cube = "/HDFEOS/SWATHS/PRS_L*_HCO/Data Fields/VNIR_Cube",
                     .axes = "line,band,sample",
                     .wavelengths = "/@List_Cw_Vnir",
                     .fwhm = "/@List_Fwhm_Vnir",
                     .units = "W/m2/um/sr",
                     .encoding = Encoding::prisma,
                     .grid = MapGrid::prisma,
                     .orbit_km = 615},
    ContainerProduct{.name = "NEON reflectance",
                     .cube = "/*/Reflectance/Reflectance_Data",
                     .axes = "line,sample,band",
                     .wavelengths = "Metadata/Spectral_Data/Wavelength",
                     .fwhm = "Metadata/Spectral_Data/FWHM",
                     .fill = -9999,
                     .divisor = "@Scale_Factor",
                     .grid = MapGrid::neon},
    ContainerProduct{.name = "NEON radiance",
                     .cube = "/*/Radiance/RadianceIntegerPart",
                     .axes = "line,sample,band",
                     .wavelengths = "Metadata/Spectral_Data/Wavelength",
                     .fwhm = "Metadata/Spectral_Data/FWHM",
                     .fill = 255,
                     .encoding = Encoding::neon_radiance,
                     .grid = MapGrid::neon},
    ContainerProduct{.name = "Tanager radiance",
                     .cube = "/HDFEOS/*/HYP/Data Fields/toa_radiance",
                     .axes = "band,line,sample",
                     .wavelengths = "@wavelengths",
                     .fwhm = "@fwhm",
                     .units = "W/m2/um/sr",
                     .fill = -9999,
                     .grid = MapGrid::hdf_eos,
                     .orbit_km = 430},
    ContainerProduct{.name = "Tanager reflectance",
                     .cube = "/HDFEOS/*/HYP/Data Fields/surface_reflectance",
                     .axes = "band,line,sample",
                     .wavelengths = "@wavelengths",
                     .fwhm = "@fwhm",
                     .fill = -9999,
                     .grid = MapGrid::hdf_eos},
};

/// Rasters named <scene>-SPECTRAL_IMAGE*, which <scene>-METADATA.xml describes. The texts are tags.
struct XmlProduct {
  std::string_view name;
  std::string_view fwhm;
  std::string_view gain;
  std::string_view offset;
  std::string_view view_zenith;
  std::string_view older_view_zenith;  ///< for products that lack the first
  std::string_view view_azimuth;
  std::string_view units;  ///< of radiance; level 2A is reflectance
  double orbit_km;
};

inline constexpr std::array xml_products{
    XmlProduct{.name = "EnMAP",
               .fwhm = "FWHMOfBand",
               .gain = "GainOfBand",
               .offset = "OffsetOfBand",
               .view_zenith = "viewingZenithAngle",
               .older_view_zenith = "acrossOffNadirAngle",
               .view_azimuth = "viewingAzimuthAngle",
               .units = "W/m2/nm/sr",
               .orbit_km = 653},
    XmlProduct{.name = "DESIS",
               .fwhm = "wavelengthWidthOfBand",
               .gain = "gainOfBand",
               .offset = "offsetOfBand",
               .view_zenith = "sceneIncidenceAngle",
               .view_azimuth = "sceneAzimuthAngle",
               .units = "mW/cm2/um/sr",
               .orbit_km = 420},
};

/// ENVI files whose names start with the sensor and the time: ang20170323t202244_rdn.
struct FlightLineProduct {
  std::string_view name;
  std::string_view prefix;  ///< in lower case
  std::string_view units;   ///< of files with "rdn" in their names
  double fill;
};

inline constexpr std::array flight_line_products{
    FlightLineProduct{"AVIRIS-NG", "ang", "uW/cm2/nm/sr", -9999},
    FlightLineProduct{"AVIRIS-3", "av3", "uW/cm2/nm/sr", -9999},
    FlightLineProduct{"PRISM", "prm", "uW/cm2/nm/sr", -9999},
};

}  // namespace ckn::gdal_io
