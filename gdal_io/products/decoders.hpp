#pragma once

#include <memory>

#include "gdal_io/support/raw.hpp"

namespace ckn::gdal_io {

/// whole + fraction / divisor as float32, with NaN where `whole` has its no-data value.
std::unique_ptr<Source> sum_of_parts(Cpu& cpu, std::unique_ptr<Source> whole,
                                     std::unique_ptr<Source> fraction, double divisor);

}  // namespace ckn::gdal_io
