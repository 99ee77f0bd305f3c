#include "io/input_watch.hpp"

#include <sys/stat.h>

#include <filesystem>

#include "core/error.hpp"
#include "io/virtual_paths.hpp"

namespace ckn {

std::optional<InputWatch::Stamp> InputWatch::Stamp::of(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return Stamp{status.st_ino, status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
}

void InputWatch::add(const std::string& path) {
  // Viewers write statistics and overviews at any time.
  if (path.ends_with(".aux.xml") || path.ends_with(".ovr")) return;
  const std::string file = file_on_disk(path);
  if (const auto stamp = Stamp::of(file)) stamps_.emplace(std::filesystem::absolute(file), *stamp);
}

void InputWatch::require(bool may_be_replaced) const {
  for (const auto& [path, then] : stamps_) {
    const Stamp now = Stamp::of(path).value_or(then);
    if (now == then || (may_be_replaced && now.inode != then.inode)) continue;
    fail(Status::file_error, "{}: it changed while it was read; try again once it is complete",
         path);
  }
}

}  // namespace ckn
