#pragma once

#include <memory>
#include <optional>

#include "gdal_io/support/block_cache.hpp"
#include "gdal_io/support/libraries.hpp"
#include "gdal_io/support/raw.hpp"

namespace ckn::gdal_io {

/// The size and type of a dataset, in the axis order that it is cheapest to read.
Layout raster_layout(GDALDatasetH dataset, const Origin& origin);

/// Wavelengths, scaling and the rest, from wherever in a dataset GDAL and its users keep them.
Metadata raster_metadata(GDALDatasetH dataset, const Origin& origin);

Georeference georeference_of(GDALDatasetH dataset);
void set_georeference(GDALDatasetH dataset, const Georeference& georeference);

/// The pages of a TIFF as the bands of one dataset, since GDAL shows only the first. Null for any
/// other raster, and with a warning for pages that are unlike one another.
Dataset stacked_pages(GDALDatasetH dataset, const Origin& origin);

/// Refuses a file that is cut short, in those formats whose missing end GDAL reads as zeros.
void require_whole(GDALDatasetH dataset);

/// Where GDAL says that the values lie, if they are uncompressed and evenly spaced.
std::optional<RawLayout> raw_layout_of(GDALDatasetH dataset, const Layout& layout);

/// The part of a dataset that GDAL decodes at once.
Layout block_of(GDALDatasetH dataset);

/// Reads a box into an array of any axis order, and leaves nothing in GDAL's cache.
void read_raster(const GdalScope& scope, GDALDatasetH dataset, bool is_masked,
                 const std::string& path, const Box& box, const Array& into);

/// Whether the file holds whole values of this type, which GDAL hands on unchanged.
bool is_stored_plainly(GDALDatasetH dataset, DType type);

/// Decodes the blocks of a TIFF on disk, which is open as `dataset`.
Decoder tiff_decoder(Cpu& cpu, GDALDatasetH dataset, const std::string& path, const Layout& layout);

/// A source for a dataset. `owner` is null if the dataset is the caller's. `inner_block` is the
/// tallest block among a VRT's sources.
std::unique_ptr<Source> raster_source(Cpu& cpu, GDALDatasetH dataset, Dataset owner,
                                      Index cache_bytes, const Origin& origin,
                                      std::optional<Layout> inner_block = {});

}  // namespace ckn::gdal_io
