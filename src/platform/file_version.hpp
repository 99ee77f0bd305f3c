#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

namespace ckn {

/// Numbers that differ once a file has been written or replaced: its identity, size and times.
using FileVersion = std::array<std::uint64_t, 7>;

/// None if the file cannot be read, or changed so lately that a further change could get the same
/// time from the file system's coarse clock.
std::optional<FileVersion> settled_version_of(const std::string& path);

}  // namespace ckn
