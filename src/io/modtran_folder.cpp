#include "io/modtran_folder.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace ckn {

std::vector<std::filesystem::path> channel_files_in(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> paths;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const bool hidden = entry.path().filename().string().starts_with('.');
    if (!hidden && lowercase(entry.path().extension().string()) == ".chn")
      paths.push_back(entry.path());
  }
  std::ranges::sort(paths);
  return paths;
}

}  // namespace ckn
