#pragma once

#include <hdf5.h>

#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "gdal_io/support/block_cache.hpp"
#include "gdal_io/support/libraries.hpp"
#include "gdal_io/support/raw.hpp"

namespace ckn::gdal_io {

/// The root attributes `format` and `format_version` of the HDF5 files that we write.
inline constexpr const char* array_format = "cubekiln-array";
inline constexpr int array_format_version = 1;

/// Owns any HDF5 identifier. One that a failed call returned is false.
class Hdf5Id {
 public:
  explicit Hdf5Id(hid_t id) : id_(id) {}
  Hdf5Id(Hdf5Id&& other) noexcept : id_(other.release()) {}
  Hdf5Id& operator=(Hdf5Id&&) = delete;
  ~Hdf5Id() {
    if (id_ < 0) return;
    const LibraryScope scope;
    H5Idec_ref(id_);
  }

  [[nodiscard]] hid_t get() const { return id_; }
  [[nodiscard]] hid_t release() { return std::exchange(id_, H5I_INVALID_HID); }
  explicit operator bool() const { return id_ >= 0; }

 private:
  hid_t id_;
};

hid_t hdf5_type_of(DType type);

/// The extents of a dataset, slowest axis first.
std::vector<Index> shape_of(hid_t dataset);

/// The values of each attribute as texts; none unless it holds strings or numbers.
using Hdf5Attributes = std::map<std::string, std::vector<std::string>>;
Hdf5Attributes hdf5_attributes(hid_t location, const std::string& object);

/// A dataset or an attribute as HDF5 itself describes it.
struct Hdf5Description {
  std::vector<std::string> texts;  ///< the values of an attribute, or of a list of numbers
  std::optional<DType> type;       ///< none unless it is a dataset of real numbers
  std::vector<Index> shape;
};

/// Those `datasets` of a file on disk that GDAL cannot open, and their attributes as
/// "dataset@name". It takes an attribute such as NEON's `Dimension_Labels` for HDF5's own
/// DIMENSION_LABELS, and throws when it misses that.
std::map<std::string, Hdf5Description> datasets_beyond_gdal(
    const std::string& file, const std::vector<std::string>& datasets);

/// The corner and the extents of a box, slowest axis first.
template <class Start, class Count>
std::pair<std::vector<Start>, std::vector<Count>> hyperslab_of(const Layout& layout,
                                                               const Box& box) {
  std::pair<std::vector<Start>, std::vector<Count>> slab;
  for (int at = layout.rank() - 1; at >= 0; --at) {
    slab.first.push_back(box[layout[at].axis].begin);
    slab.second.push_back(box[layout[at].axis].size());
  }
  return slab;
}

/// The same axes with the extents of `shape`, which has the slowest first.
template <class Extent>
Layout with_shape(Layout layout, const std::vector<Extent>& shape) {
  for (int at = 0; at < std::min<Index>(layout.rank(), std::ssize(shape)); ++at) {
    layout = layout.with_extent(layout[at].axis, static_cast<Index>(shape[shape.size() - 1 - at]));
  }
  return layout;
}

/// Unpacks the chunks of a dataset, which must outlive it and hold values of `chunk`'s type. It is
/// empty if they have filters other than gzip, shuffle and Fletcher's checksum.
Decoder chunk_decoder(Cpu& cpu, hid_t dataset, const Layout& chunk, bool is_swapped);

/// A dataset through HDF5 itself, which tells what GDAL does not: where contiguous values lie, and
/// how large the chunks are. Null unless `file` is an HDF5 file on disk that has this dataset.
std::unique_ptr<Source> hdf5_source(Cpu& cpu, const std::string& file, const std::string& dataset,
                                    const Layout& layout, Index cache_bytes);

}  // namespace ckn::gdal_io
