#pragma once

#include <filesystem>
#include <vector>

namespace ckn {

/// The `.chn` files that make up the table in a folder of MODTRAN runs, sorted by name.
std::vector<std::filesystem::path> channel_files_in(const std::filesystem::path& folder);

}  // namespace ckn
