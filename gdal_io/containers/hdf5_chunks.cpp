// HDF5 runs its filters on one thread, so it only fetches the chunks, and we unpack them.

#include <algorithm>
#include <mutex>

#include "gdal_io/containers/hdf5.hpp"
#include "gdal_io/support/packed_blocks.hpp"

namespace ckn::gdal_io {
namespace {

/// In the order in which they were applied. None unless we can undo them all.
std::vector<H5Z_filter_t> filters_of(hid_t dataset, DType type) {
  const Hdf5Id settings(H5Dget_create_plist(dataset));
  unsigned options = 0;
  H5Pget_chunk_opts(settings.get(), &options);
  if ((options & H5D_CHUNK_DONT_FILTER_PARTIAL_CHUNKS) != 0) return {};
  std::vector<H5Z_filter_t> filters;
  for (int at = 0; at < H5Pget_nfilters(settings.get()); ++at) {
    unsigned parameter = 0;
    std::size_t parameters = 1;
    const H5Z_filter_t filter =
        H5Pget_filter2(settings.get(), at, nullptr, &parameters, &parameter, 0, nullptr, nullptr);
    const bool shuffles_values = filter == H5Z_FILTER_SHUFFLE && parameter == size_of(type) &&
                                 !std::ranges::count(filters, H5Z_FILTER_DEFLATE);
    if (!shuffles_values && filter != H5Z_FILTER_DEFLATE && filter != H5Z_FILTER_FLETCHER32)
      return {};
    filters.push_back(filter);
  }
  return filters;
}

class Chunks {
 public:
  Chunks(Cpu& cpu, hid_t dataset, const Layout& chunk)
      : cpu_(cpu), dataset_(dataset), chunk_(chunk), filters_(filters_of(dataset, chunk.type())) {}

  [[nodiscard]] bool can_be_unpacked() const { return !filters_.empty(); }
  /// The other filters copy their input while they still hold it.
  [[nodiscard]] Index working_bytes() const {
    return max_bytes() * (filters_ == std::vector{H5Z_FILTER_DEFLATE} ? 1 : 2);
  }

  Stream open(const Box& box) {
    auto [stream, skipped] = stored(box);
    for (auto at = std::ssize(filters_) - 1; at >= 0; --at) {
      if ((skipped >> at & 1) == 0) stream = undone(filters_[at], std::move(stream));
    }
    return std::move(stream);
  }

 private:
  /// Noise grows a little when it is packed. One size for all lets the buffers be used again.
  [[nodiscard]] Index max_bytes() const { return chunk_.bytes() + chunk_.bytes() / 64 + kib; }

  /// A chunk's bytes in the file, and a bit for each filter that it has skipped.
  std::pair<Stream, std::uint32_t> stored(const Box& box) {
    const std::vector<hsize_t> corner = hyperslab_of<hsize_t, hsize_t>(chunk_, box).first;
    Buffer bytes = cpu_.allocate(max_bytes());
    hsize_t count = 0;
    std::uint32_t skipped = 0;
    const std::scoped_lock lock(mutex_);
    const LibraryScope scope;
    require_sound(H5Dget_chunk_storage_size(dataset_, corner.data(), &count) >= 0 && count > 0 &&
                  std::cmp_less(count, max_bytes()) &&
                  H5Dread_chunk(dataset_, H5P_DEFAULT, corner.data(), &skipped, bytes.data()) >= 0);
    return {bytes_in(std::move(bytes), static_cast<Index>(count)), skipped};
  }

  [[nodiscard]] Stream undone(H5Z_filter_t filter, Stream stream) const {
    if (filter == H5Z_FILTER_DEFLATE) return inflated(std::move(stream));
    if (filter == H5Z_FILTER_FLETCHER32)
      return without_checksum(cpu_, std::move(stream), max_bytes());
    return unshuffled(cpu_, std::move(stream), chunk_.type(), max_bytes());
  }

  Cpu& cpu_;
  hid_t dataset_;
  Layout chunk_;
  std::vector<H5Z_filter_t> filters_;
  std::mutex mutex_;  ///< HDF5 may have been built without locks
};

Axis slowest_long_axis(const Layout& chunk) {
  int at = chunk.rank() - 1;
  while (at > 0 && chunk[at].extent == 1) --at;
  return chunk[at].axis;
}

}  // namespace

Decoder chunk_decoder(Cpu& cpu, hid_t dataset, const Layout& chunk, bool is_swapped) {
  const auto chunks = std::make_shared<Chunks>(cpu, dataset, chunk);
  if (!chunks->can_be_unpacked()) return {};
  const auto restore = [is_swapped](const Array& values) {
    if (is_swapped) swap_bytes(values);
  };
  const PackedBlocks blocks{chunk, slowest_long_axis(chunk), restore};
  const auto decode = [&cpu, chunks, blocks](const Box& box, const BoxAction& take) {
    blocks.unpack(cpu, box, std::bind_front(&Chunks::open, chunks), take);
  };
  return {decode, chunks->working_bytes() + blocks.piece().bytes()};
}

}  // namespace ckn::gdal_io
