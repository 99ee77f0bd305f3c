#pragma once

#include "gdal_io/support/libraries.hpp"
#include "io/georeference.hpp"

namespace ckn::gdal_io {

Georeference georeference_of(GDALDatasetH dataset);
void set_georeference(GDALDatasetH dataset, const Georeference& georeference);

}  // namespace ckn::gdal_io
