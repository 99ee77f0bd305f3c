#pragma once

#include <memory>
#include <string>

#include "io/source.hpp"

namespace ckn::gdal_io {

/// Refuses a file in a zip or gzip archive that fails its checksum, which GDAL does not look at.
/// Any other file passes.
void require_intact(const std::string& path);

/// The same for all of a source's files, when it is first read: that takes a pass through them.
std::unique_ptr<Source> checked_on_first_read(Cpu& cpu, std::unique_ptr<Source> source);

}  // namespace ckn::gdal_io
