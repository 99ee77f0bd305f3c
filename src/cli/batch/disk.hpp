#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace ckn::cli {

/// A file's one name: with links followed, and relative if it lies under the current folder.
std::string canonical_path(const std::string& path);

/// None if there is no such file.
std::optional<std::string> read_file(const std::string& path);

/// Adds a line, under a lock where there are locks, since NFS does not append in one step.
void append_line(const std::string& path, std::string line);

/// 64-bit FNV-1a. Receipts are named by it, so it must never change.
std::uint64_t stable_hash(std::string_view text);

}  // namespace ckn::cli
