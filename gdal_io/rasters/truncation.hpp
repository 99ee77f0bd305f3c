#pragma once

#include "gdal_io/support/libraries.hpp"

namespace ckn::gdal_io {

/// Refuses a file that is cut short, in those formats whose missing end GDAL reads as zeros.
void require_whole(GDALDatasetH dataset);

}  // namespace ckn::gdal_io
