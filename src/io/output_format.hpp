#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

namespace ckn {

enum class OutputFormat : std::uint8_t { envi, geotiff, hdf5, npy, csv };

/// The format that an output's extension picks. ENVI files have any extension, or none.
OutputFormat output_format_of(const std::filesystem::path& path);

/// Refuses an array output whose extension names a format that is not written.
void require_array_extension(const std::filesystem::path& path);
/// Refuses an output of one fixed format whose extension names another. `own` lists that format's
/// extensions, such as "h5 hdf5".
void require_extension(const std::filesystem::path& path, std::string_view own);

}  // namespace ckn
