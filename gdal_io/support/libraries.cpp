#include "gdal_io/support/libraries.hpp"

#include <cpl_string.h>

#include <algorithm>
#include <mutex>

#include "core/error.hpp"

namespace ckn::gdal_io {
namespace {

struct TypeName {
  DType type;
  const char* gdal_name;
};

// By name, because the newer ones are missing from older headers. The first match wins.
constexpr std::array<TypeName, 11> type_names{{
    {DType::uint8, "Byte"},
    {DType::int16, "Int16"},
    {DType::uint16, "UInt16"},
    {DType::int32, "Int32"},
    {DType::uint32, "UInt32"},
    {DType::int64, "Int64"},
    {DType::uint64, "UInt64"},
    {DType::float32, "Float32"},
    {DType::float64, "Float64"},
    {DType::int16, "Int8"},
    {DType::float32, "Float16"},
}};

/// Unless the host has done so.
void register_drivers() {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  const std::array needed{"GTiff", "ENVI", "VRT"};
  if (!std::ranges::all_of(needed, GDALGetDriverByName)) GDALAllRegister();
}

}  // namespace

LibraryScope::LibraryScope() {
  H5Eget_auto2(H5E_DEFAULT, &hdf5_printer_, &hdf5_printer_data_);
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

LibraryScope::~LibraryScope() { H5Eset_auto2(H5E_DEFAULT, hdf5_printer_, hdf5_printer_data_); }

std::string GdalScope::reason() const {
  return failure_.empty() ? "GDAL gives no reason" : failure_;
}

void GdalScope::record(CPLErr level, CPLErrorNum /*number*/, const char* message) {
  auto* scope = static_cast<GdalScope*>(CPLGetErrorHandlerUserData());
  if (level >= CE_Failure && scope->failure_.empty()) scope->failure_ = message;
}

GDALDriverH driver_named(const char* name) {
  register_drivers();
  GDALDriverH driver = GDALGetDriverByName(name);
  if (driver == nullptr) fail(Status::file_error, "this GDAL lacks its {} driver", name);
  return driver;
}

std::string driver_of(GDALDatasetH dataset) {
  GDALDriverH driver = GDALGetDatasetDriver(dataset);
  return driver == nullptr ? "" : GDALGetDriverShortName(driver);
}

std::string identified_driver(const std::string& path) {
  register_drivers();
  // A driver that cannot tell by the first bytes tries to open the file.
  const std::array<const char*, 2> only_hdf5{"HDF5"};
  GDALDriverH driver = GDALIdentifyDriverEx(
      path.c_str(), GDAL_OF_RASTER, is_unsafe_name(path) ? only_hdf5.data() : nullptr, nullptr);
  return driver == nullptr || driver == GDALGetDriverByName("ENVI")
             ? ""
             : GDALGetDriverShortName(driver);
}

bool is_unsafe_name(const std::string& path) {
  const auto holds = [&](const char* part) { return path.find(part) != std::string::npos; };
  return holds("%") && !path.starts_with("CUBEKILN:") && (holds("0.h5") || holds("0.hdf5"));
}

void require_safe_name(const std::string& path) {
  if (!is_unsafe_name(path)) return;
  fail(Status::file_error,
       "{}: GDAL crashes on the percent sign in this name; name the HDF5 file itself, or rename it",
       path);
}

Dataset open_dataset(const std::string& path, unsigned kind,
                     std::initializer_list<std::string_view> excluded,
                     const std::vector<std::string>& open_options) {
  register_drivers();
  require_safe_name(path);
  CPLStringList allowed;
  for (int at = 0; at < GDALGetDriverCount(); ++at) {
    const char* name = GDALGetDriverShortName(GDALGetDriver(at));
    if (std::ranges::find(excluded, name) == excluded.end()) allowed.AddString(name);
  }
  CPLStringList options;
  for (const std::string& option : open_options) options.AddString(option.c_str());
  return Dataset(GDALOpenEx(path.c_str(), kind | GDAL_OF_VERBOSE_ERROR, allowed.List(),
                            options.List(), nullptr));
}

Dataset open_with(const char* driver, const std::string& path, unsigned access) {
  const std::array<const char*, 2> only{GDALGetDriverShortName(driver_named(driver))};
  return Dataset(GDALOpenEx(path.c_str(), GDAL_OF_RASTER | access, only.data(), nullptr, nullptr));
}

std::optional<DType> dtype_from_gdal(GDALDataType type) {
  for (const TypeName& known : type_names) {
    if (type != GDT_Unknown && GDALGetDataTypeByName(known.gdal_name) == type) return known.type;
  }
  return std::nullopt;
}

GDALDataType gdal_type_of(DType type) {
  return GDALGetDataTypeByName(std::ranges::find(type_names, type, &TypeName::type)->gdal_name);
}

std::string item_of(GDALMajorObjectH object, const char* name, const char* domain) {
  return text_or_empty(GDALGetMetadataItem(object, name, domain));
}

std::vector<std::string> take_strings(char** list) {
  const CPLStringList owner(list);
  return {list, list + owner.size()};
}

}  // namespace ckn::gdal_io
