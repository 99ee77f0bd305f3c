// The entry point that GDAL calls when it finds gdal_CUBEKILN.so.

#include <gdal_priv.h>

#include "gdal_plugin/dataset.hpp"
#include "gdal_plugin/errors.hpp"
#include "gdal_plugin/options.hpp"

namespace ckn::gdal_plugin {
namespace {

constexpr const char* driver_name = "CUBEKILN";

int identify(GDALOpenInfo* request) {
  const CSLConstList allowed = request->papszAllowedDrivers;
  const bool is_chosen = (CSLCount(allowed) == 1 && EQUAL(allowed[0], driver_name)) ||
                         CPLFetchBool(request->papszOpenOptions, claim_option, false);
  return is_chosen || STARTS_WITH_CI(request->pszFilename, connection_prefix) ? TRUE : FALSE;
}

GDALDataset* open(GDALOpenInfo* request) {
  if (identify(request) == FALSE) return nullptr;
  GDALDatasetH dataset = nullptr;
  reporting_errors(CPLE_OpenFailed, [&] {
    if (request->eAccess == GA_Update)
      throw std::runtime_error("a computed dataset cannot be opened for update");
    dataset = open_dataset(Connection::parse(request->pszFilename, request->papszOpenOptions));
  });
  return GDALDataset::FromHandle(dataset);
}

/// By default GDAL would delete or move the files that a dataset lists, which are its inputs.
CPLErr refuse_file_operation(const char* /*name*/, auto... /*other_name*/) {
  CPLError(CE_Failure, CPLE_NotSupported, "cubekiln: a computed dataset has no files of its own");
  return CE_Failure;
}

void register_driver() {
  if (!GDAL_CHECK_VERSION(driver_name) || GDALGetDriverByName(driver_name) != nullptr) return;
  auto driver = std::make_unique<GDALDriver>();
  driver->SetDescription(driver_name);
  driver->SetMetadataItem(GDAL_DMD_LONGNAME, "Surface reflectance, computed from radiance");
  driver->SetMetadataItem(GDAL_DMD_CONNECTION_PREFIX, connection_prefix);
  driver->SetMetadataItem(GDAL_DMD_OPENOPTIONLIST, open_option_list().c_str());
  for (const char* ability : {GDAL_DCAP_RASTER, GDAL_DMD_SUBDATASETS})
    driver->SetMetadataItem(ability, "YES");
  driver->pfnIdentify = identify;
  driver->pfnOpen = open;
  driver->pfnDelete = refuse_file_operation;
  driver->pfnRename = refuse_file_operation;
  driver->pfnCopyFiles = refuse_file_operation;
  GetGDALDriverManager()->RegisterDriver(driver.release());
}

}  // namespace
}  // namespace ckn::gdal_plugin

extern "C" __attribute__((visibility("default"))) void GDALRegister_CUBEKILN() {
  ckn::gdal_plugin::reporting_errors(CPLE_AppDefined, ckn::gdal_plugin::register_driver);
}
