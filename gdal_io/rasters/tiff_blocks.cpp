// Decodes a TIFF's tiles or strips on several threads. GDAL holds each block three times over, and
// a tile of all bands can have hundreds of megabytes, so we unpack the commonest kind ourselves.

#include <bit>
#include <filesystem>
#include <mutex>

#include "core/text.hpp"
#include "gdal_io/rasters/mask.hpp"
#include "gdal_io/rasters/predictors.hpp"
#include "gdal_io/rasters/raster.hpp"
#include "gdal_io/rasters/tiff_packing.hpp"
#include "gdal_io/support/limits.hpp"
#include "gdal_io/support/packed_blocks.hpp"

namespace ckn::gdal_io {
namespace {

/// A dataset serves one thread at a time, so a file is opened once for each.
class Datasets {
 public:
  explicit Datasets(const std::string& path)
      : path_(std::filesystem::absolute(path)), stamp_(FileStamp::of(path_)) {}

  /// Calls `action(scope, dataset)`.
  void lend(const auto& action) {
    const GdalScope scope;
    const std::unique_ptr<void, std::function<void(void*)>> loan(take(), [this](void* dataset) {
      const std::scoped_lock lock(mutex_);
      idle_.emplace_back(dataset);
    });
    action(scope, loan.get());
  }

 private:
  GDALDatasetH take() {
    if (const std::scoped_lock lock(mutex_); !idle_.empty()) {
      GDALDatasetH dataset = idle_.back().release();
      idle_.pop_back();
      return dataset;
    }
    Dataset dataset = open_with("GTiff", path_);
    require_sound(dataset && FileStamp::of(path_) == stamp_);
    return dataset.release();
  }

  std::string path_;
  std::optional<FileStamp> stamp_;  ///< another file may take the name
  std::mutex mutex_;
  std::vector<Dataset> idle_;
};

/// Where a block lies in the file. A sparse file leaves some out.
Range place_of(GDALDatasetH dataset, const Layout& block, const Box& box) {
  GDALRasterBandH band = GDALGetRasterBand(dataset, static_cast<int>(box[Axis::band].begin) + 1);
  const auto number = [&](std::string_view item) {
    const std::string name =
        fmt::format("BLOCK_{}_{}_{}", item, box[Axis::x].begin / block.extent(Axis::x),
                    box[Axis::y].begin / block.extent(Axis::y));
    const Index value = parse_integer(item_of(band, name.c_str(), "TIFF")).value_or(0);
    require_sound(value > 0 && value < max_array_bytes);
    return value;
  };
  const Index offset = number("OFFSET");
  return {offset, offset + number("SIZE")};
}

using Predictor = TiffPacking::Predictor;

void restore(const TiffPacking& packing, const Array& rows) {
  if (packing.predictor == Predictor::bytes) return add_up_bytes(rows);
  if (packing.is_big_endian != (std::endian::native == std::endian::big)) swap_bytes(rows);
  if (packing.predictor == Predictor::values) add_up_values(rows);
}

bool can_unpack(const TiffPacking& packing, const Layout& block, Index bands) {
  return packing.is_deflated && packing.predictor != Predictor::unknown &&
         (packing.predictor != Predictor::bytes || is_floating(block.type())) &&
         block.extent(Axis::band) == (packing.is_planar ? 1 : bands) &&
         (block.extent(Axis::band) == 1 || block[0].axis == Axis::band);
}

/// Empty unless the blocks are deflated, and hold the values as they are read.
Decoder own_decoder(Cpu& cpu, GDALDatasetH dataset, const std::string& path, const Layout& block) {
  if (has_mask(dataset) || !is_stored_plainly(dataset, block.type())) return {};
  const auto file = std::make_shared<ByteFile>(path);
  const TiffPacking packing = TiffPacking::of(*file);
  if (!can_unpack(packing, block, GDALGetRasterCount(dataset))) return {};
  const PackedBlocks blocks{block, Axis::line, std::bind_front(restore, packing)};
  const auto decode = [&cpu, file, blocks, datasets = std::make_shared<Datasets>(path)](
                          const Box& box, const BoxAction& take) {
    datasets->lend([&](const GdalScope& /*scope*/, GDALDatasetH own) {
      const auto open = [&](const Box& one) {
        return inflated(bytes_in(*file, place_of(own, blocks.block, one)));
      };
      blocks.unpack(cpu, box, open, take);
    });
  };
  return {decode, 3 * blocks.piece().bytes()};
}

}  // namespace

Decoder tiff_decoder(Cpu& cpu, GDALDatasetH dataset, const std::string& path,
                     const Layout& layout) {
  const Layout extents = block_of(dataset);
  Layout block = layout;
  for (const auto& [axis, extent] : extents.dimensions()) block = block.with_extent(axis, extent);
  if (Decoder own = own_decoder(cpu, dataset, path, block); own.decode) return own;

  const auto decode = [&cpu, layout, path, is_masked = has_mask(dataset),
                       datasets = std::make_shared<Datasets>(path)](const Box& box,
                                                                    const BoxAction& take) {
    const OwnedArray values = cpu.allocate(layout.part(box));
    datasets->lend([&](const GdalScope& scope, GDALDatasetH own) {
      read_raster(scope, own, is_masked, path, box, values);
    });
    take(box, values);
  };
  // The packed bytes, libtiff's block, the blocks of GDAL's bands, ours, and the codec's.
  return {decode, 6 * block.bytes()};
}

}  // namespace ckn::gdal_io
