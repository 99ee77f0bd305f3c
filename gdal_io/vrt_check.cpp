#include "gdal_io/vrt_check.hpp"

#include "gdal_io/envi/pairing.hpp"
#include "gdal_io/envi/reader.hpp"
#include "gdal_io/formats.hpp"
#include "gdal_io/products/products.hpp"
#include "gdal_io/rasters/raster.hpp"
#include "gdal_io/rasters/truncation.hpp"
#include "gdal_io/rasters/vrt.hpp"
#include "gdal_io/support/block_cache.hpp"
#include "gdal_io/support/paths.hpp"
#include "io/output_names.hpp"

namespace ckn::gdal_io {
namespace {

/// Whether the file says that its bands are not the slowest axis, which GDAL takes them for.
bool has_inner_bands(const ArrayOpener& opener) {
  try {
    const Layout layout = open_in_container(opener)->layout();
    return layout.extent(Axis::band) > 1 && layout.position(Axis::band) != layout.rank() - 1;
  } catch (const Error&) {
    return false;  // it does not say
  }
}

/// A name such as GTIFF_DIR:2:pages.tif, with its file found in `folder`.
std::string resolved(const VrtSource& source) {
  const std::size_t file = source.name.find_last_of(':') + 1;
  const std::string inside = std::string(source.name).insert(file, source.folder);
  const bool is_prefixed = !is_file(source.folder + source.name) && is_file(inside.substr(file));
  return is_prefixed ? inside : source.folder + source.name;
}

class VrtCheck {
 public:
  VrtCheck(Cpu& cpu, GDALDatasetH top, const Origin& origin, Index cache_bytes)
      : cpu_(cpu), top_(top), origin_(origin), cache_bytes_(cache_bytes) {}

  VrtContents run() && {
    visit(top_);
    return std::move(contents_);
  }

 private:
  void visit(GDALDatasetH dataset) {
    check_raw_bands(dataset, origin_);
    for (const VrtSource& source : sources_of_vrt(dataset)) {
      VrtSource identity{real_path(resolved(source)), "", source.open_options};
      if (seen_.insert(std::move(identity)).second) visit(source);
    }
    // Last, since listing the files of a VRT may open its sources.
    for (const std::string& file : take_strings(GDALGetFileList(dataset)))
      contents_.files.insert(file);
  }

  void visit(const VrtSource& source) {
    require_safe_name(source.folder + source.name);
    if (check_array(source)) return;
    const std::string name = resolved(source);
    const LibraryScope scope;
    const Dataset dataset = open_dataset(name, GDAL_OF_RASTER, {}, source.open_options);
    if (source.open_options.empty() && is_file(name)) check_file(name);
    if (!dataset || GDALGetRasterCount(dataset.get()) == 0) return;  // reading it will fail
    require_whole(dataset.get());
    visit(dataset.get());
    if (driver_of(dataset.get()) == "VRT") return;
    Layout block = block_of(dataset.get());
    if (is_packed(name) && block.extent(Axis::band) == 1)
      block = block_of_packed_bands(raster_layout(dataset.get(), origin_), cache_bytes_);
    std::optional<Layout>& tallest = contents_.tallest_block;
    if (!tallest || block.extent(Axis::line) > tallest->extent(Axis::line)) tallest = block;
  }

  void check_file(const std::string& file) {
    const std::optional<std::string> header =
        extension_of(file) == "hdr" ? std::nullopt : header_of_raw(file);
    if (!header && !is_xml_product(file)) return;
    Report unheard;
    if (!shown_) shown_ = raster_metadata(top_, {origin_.path, unheard});
    if (header && extension_of(file) != "vrt") {
      check_for_gdal(cpu_, read_envi_header(*header, unheard), file, *shown_, origin_);
      contents_.files.insert(*header);
    }
    if (!shown_->is_scaled() && has_product_scale(file)) {
      origin_.warn("it lacks the gains that come with {}; unless it unscales, they are not applied",
                   file);
    }
  }

  /// Whether other files of its product hold an image's gains, which GDAL does not look for.
  bool has_product_scale(const std::string& file) {
    try {
      Report unheard;
      const auto source = open_source({.path = file, .cache_bytes = cache_bytes_}, cpu_, unheard);
      return !source->metadata().product.empty() && !source->metadata().gains.empty();
    } catch (const Error&) {
      return false;  // it is a companion, and no image
    }
  }

  /// False if the source is no array of an HDF5 or netCDF file.
  bool check_array(const VrtSource& source) {
    FileInput array{.path = source.name, .cache_bytes = cache_bytes_};
    split_subdataset(array);
    if (!array.path.starts_with('/')) array.path.insert(0, source.folder);
    if (!source.open_options.empty() || !is_file(array.path) || header_of_raw(array.path) ||
        !is_container_driver(identified_driver(array.path))) {
      return false;
    }
    contents_.files.insert(array.path);
    Report unheard;
    const Container container({array.path, unheard});
    if (has_inner_bands({container, array, cpu_})) {
      origin_.refuse(
          "GDAL scrambles the axes of {}, whose bands are not its slowest axis; name that file "
          "itself",
          array.path);
    }
    origin_.warn(
        "GDAL takes the last two axes of {} for the image, may turn it upside down, and may miss "
        "its wavelengths and scale; naming that file itself is safer",
        array.path);
    return true;
  }

  Cpu& cpu_;
  GDALDatasetH top_;
  const Origin& origin_;
  Index cache_bytes_;
  std::optional<Metadata> shown_;
  std::set<VrtSource> seen_;
  VrtContents contents_;
};

}  // namespace

VrtContents check_vrt(Cpu& cpu, GDALDatasetH dataset, const Origin& origin, Index cache_bytes) {
  if (GDALGetRasterCount(dataset) == 0) return {};
  return VrtCheck(cpu, dataset, origin, cache_bytes).run();
}

}  // namespace ckn::gdal_io
