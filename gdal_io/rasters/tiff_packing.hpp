#pragma once

#include "gdal_io/support/byte_file.hpp"

namespace ckn::gdal_io {

/// How the blocks of a TIFF's first image are stored, by its own tags. GDAL's metadata will not do:
/// it omits the predictor of the older code for deflate, and an .aux.xml can override it.
struct TiffPacking {
  enum class Predictor : std::uint8_t { none, values, bytes, unknown };

  bool is_deflated = false;
  bool is_big_endian = false;
  bool is_planar = false;  ///< each band has its own blocks
  Predictor predictor = Predictor::none;

  static TiffPacking of(const ByteFile& file);
};

}  // namespace ckn::gdal_io
