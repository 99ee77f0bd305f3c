#include "io/virtual_paths.hpp"

#include <filesystem>

#include "core/text.hpp"

namespace ckn {

std::string extension_of(const std::string& path) {
  const std::string dotted = std::filesystem::path(path).extension();
  return dotted.empty() ? "" : lowercase(dotted.substr(1));
}

std::string file_on_disk(const std::string& path) {
  if (!is_virtual(path)) return path;
  std::string rest = path;
  while (is_virtual(rest) && !rest.starts_with("/vsimem/")) {
    const std::size_t slash = rest.find('/', 1);
    if (slash == std::string::npos) return path;
    const bool is_subfile = rest.starts_with("/vsisubfile/") && rest.find(',') != std::string::npos;
    rest.erase(0, (is_subfile ? rest.find(',') : slash) + 1);
    // An archive may stand in braces.
    if (const std::size_t end = rest.rfind('}');
        rest.starts_with('{') && end != std::string::npos) {
      rest = rest.substr(1, end - 1);
    }
  }
  std::error_code ignored;
  for (std::filesystem::path part = rest; part.has_relative_path(); part = part.parent_path()) {
    if (std::filesystem::is_regular_file(part, ignored)) return part;
  }
  return path;
}

}  // namespace ckn
