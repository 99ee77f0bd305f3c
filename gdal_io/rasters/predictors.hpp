// TIFF's predictors, which store each pixel's difference from the one before it. These undo them in
// place, in a dense array of whole rows of a block.
#pragma once

#include "core/array.hpp"

namespace ckn::gdal_io {

/// Predictor 2 takes the differences of the values' bits as integers.
void add_up_values(const Array& rows);

/// Predictor 3 sorts a row's bytes by falling significance, and takes the differences of those.
void add_up_bytes(const Array& rows);

}  // namespace ckn::gdal_io
