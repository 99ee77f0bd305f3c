#pragma once

#include <cpl_conv.h>
#include <gdal.h>
#include <hdf5.h>

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/dtype.hpp"
#include "platform/fork_guard.hpp"

namespace ckn::gdal_io {

/// Surrounds every use of GDAL. While it lives GDAL prints nothing on this thread, and the host's
/// settings for it cannot do harm; afterwards all is as the host had it.
class GdalScope {
 public:
  /// The first failure that GDAL reported in this scope; empty if there was none.
  [[nodiscard]] const std::string& failure() const { return failure_; }
  /// The same for a message, where a call is known to have failed.
  [[nodiscard]] std::string reason() const;

 private:
  static void CPL_STDCALL record(CPLErr level, CPLErrorNum number, const char* message);

  ForkGuard fork_guard_;
  /// GDAL's Python bindings take a failure that is left as the last error for one of their call.
  CPLErrorStateBackuper hosts_last_error_;
  std::string failure_;
  CPLErrorHandlerPusher handler_{record, this};
  std::array<CPLConfigOptionSetter, 4> options_{{
      {"GDAL_ONE_BIG_READ", "NO", false},               // it corrupts BIL and BIP
      {"CPL_VSIL_GZIP_WRITE_PROPERTIES", "NO", false},  // reading must leave no files behind
      {"GTIFF_IGNORE_READ_ERRORS", "NO", false},
      {"GDAL_ERROR_ON_LIBJPEG_WARNING", "YES", false},  // a cut-off JPEG is only a warning
  }};
};

/// The same for HDF5 too, which any file that GDAL opens may need.
class LibraryScope : public GdalScope {
 public:
  LibraryScope();
  ~LibraryScope();

 private:
  H5E_auto2_t hdf5_printer_ = nullptr;
  void* hdf5_printer_data_ = nullptr;
};

/// A handle may be closed on any thread, and outside any scope.
template <auto close>
struct Closer {
  void operator()(auto* handle) const {
    const LibraryScope scope;
    close(handle);
  }
};
using Dataset = std::unique_ptr<void, Closer<GDALClose>>;

/// Throws if this GDAL lacks the driver.
GDALDriverH driver_named(const char* name);
std::string driver_of(GDALDatasetH dataset);
/// The driver that would open a path; empty for none, and for ENVI's, which claims too much.
std::string identified_driver(const std::string& path);

/// GDAL takes a name with "0.h5" in it for one of a numbered series, and hands it to printf.
bool is_unsafe_name(const std::string& path);
void require_safe_name(const std::string& path);

/// Opens for reading with any driver but the `excluded`. Null if none of them can.
Dataset open_dataset(const std::string& path, unsigned kind,
                     std::initializer_list<std::string_view> excluded = {},
                     const std::vector<std::string>& open_options = {});

/// Opens a raster with this one driver. Null if it cannot.
Dataset open_with(const char* driver, const std::string& path, unsigned access = GDAL_OF_READONLY);

/// None for complex numbers. Types that `DType` lacks give the next wider one.
std::optional<DType> dtype_from_gdal(GDALDataType type);
/// `GDT_Unknown` where this GDAL lacks the type.
GDALDataType gdal_type_of(DType type);

/// A C string that may be null.
inline std::string text_or_empty(const char* text) { return text == nullptr ? "" : text; }
/// Empty if there is no such item.
std::string item_of(GDALMajorObjectH object, const char* name, const char* domain = nullptr);
/// Takes over a list that GDAL has allocated.
std::vector<std::string> take_strings(char** list);

}  // namespace ckn::gdal_io
