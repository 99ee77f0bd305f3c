#include "platform/file_version.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <chrono>

namespace ckn {
namespace {

using namespace std::chrono_literals;

bool is_settled(const timespec& changed) {
  // Linux stamps files with a clock that ticks every 10 ms or less, and FAT with one of 2 s.
  const std::chrono::duration<double> tick = changed.tv_nsec == 0 ? 3s : 50ms;
  const std::chrono::duration<double> then(static_cast<double>(changed.tv_sec) +
                                           1e-9 * static_cast<double>(changed.tv_nsec));
  return std::chrono::system_clock::now().time_since_epoch() - then > tick;
}

}  // namespace

std::optional<FileVersion> settled_version_of(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  // Only opening a file makes NFS ask its server.
  const int handle = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (handle < 0) return std::nullopt;
  const bool is_known = fstat(handle, &status) == 0;
  close(handle);
  if (!is_known || !is_settled(status.st_ctim)) return std::nullopt;
  const auto numbers = [](auto... each) {
    return FileVersion{static_cast<std::uint64_t>(each)...};
  };
  return numbers(status.st_dev, status.st_ino, status.st_size, status.st_mtim.tv_sec,
                 status.st_mtim.tv_nsec, status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

}  // namespace ckn
