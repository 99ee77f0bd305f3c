#include "gdal_io/rasters/tiff_packing.hpp"

#include <algorithm>
#include <map>

namespace ckn::gdal_io {
namespace {

/// The tags of the first directory. Those that are not one unsigned number have the value 0.
std::map<Index, Index> tags_of(const ByteFile& file, bool is_big_endian) {
  const auto number = [&](Index offset, Index size) {
    return binary_number(file.bytes_from(offset, size), is_big_endian);
  };
  constexpr Index big_tiff_version = 43;
  constexpr Index max_tags = 4096;  // libtiff opens no file with more
  const std::map<Index, Index> size_of_type{{1, 1}, {3, 2}, {4, 4}, {16, 8}};

  const Index word = number(2, 2) == big_tiff_version ? 8 : 4;
  const Index directory = number(word, word);
  const Index count_size = word == 8 ? 8 : 2;
  const Index count = std::min(number(directory, count_size), max_tags);
  std::map<Index, Index> tags;
  for (Index at = 0; at < count; ++at) {
    const Index entry = directory + count_size + at * (4 + 2 * word);
    const auto size = size_of_type.find(number(entry + 2, 2));
    const bool is_one =
        size != size_of_type.end() && size->second <= word && number(entry + 4, word) == 1;
    tags.emplace(number(entry, 2), is_one ? number(entry + 4 + word, size->second) : 0);
  }
  return tags;
}

}  // namespace

TiffPacking TiffPacking::of(const ByteFile& file) {
  constexpr Index compression_tag = 259;
  constexpr Index planar_tag = 284;
  constexpr Index predictor_tag = 317;
  constexpr Index deflate = 8;
  constexpr Index older_deflate = 32946;

  TiffPacking packing{.is_big_endian = file.head(2) == "MM"};
  const std::map<Index, Index> tags = tags_of(file, packing.is_big_endian);
  const auto value = [&](Index tag) { return tags.contains(tag) ? tags.at(tag) : 1; };
  packing.is_deflated =
      value(compression_tag) == deflate || value(compression_tag) == older_deflate;
  packing.is_planar = value(planar_tag) != 1;
  const Index predictor = value(predictor_tag);
  packing.predictor =
      predictor >= 1 && predictor <= 3 ? static_cast<Predictor>(predictor - 1) : Predictor::unknown;
  return packing;
}

}  // namespace ckn::gdal_io
