#include "platform/file.hpp"

#include <fcntl.h>
#include <fnmatch.h>
#include <linux/limits.h>
#include <linux/magic.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <limits>
#include <system_error>
#include <vector>

#include "core/error.hpp"

namespace ckn {
namespace {

int open_in_mode(const char* path, File::Mode mode) {
  using enum File::Mode;
  // Without O_NONBLOCK, opening a named pipe would wait for ever.
  if (mode == read) return open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  return open(path, O_RDWR | O_CREAT | O_CLOEXEC | (mode == update ? 0 : O_EXCL),
              mode == create_private ? S_IRUSR | S_IWUSR : DEFFILEMODE);
}

struct stat status_of(int handle, const std::string& name) {
  struct stat status{};
  if (fstat(handle, &status) != 0) fail_with_errno(name, "find its size");
  return status;
}

bool set_lock(int handle, Index byte, short type) {
  struct flock range{.l_type = type, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
  return fcntl(handle, F_OFD_SETLK, &range) == 0 || (errno != EAGAIN && errno != EACCES);
}

}  // namespace

File::File(const std::string& path, Mode mode, const std::string& name)
    : File(-1, name.empty() ? path : name) {
  handle_ = open_in_mode(path.c_str(), mode);
  if (handle_ < 0) fail_with_errno(name_, mode < Mode::create ? "open it" : "create it");
  if (mode != Mode::read) return;
  if (const mode_t kind = status_of(handle_, name_).st_mode; !S_ISREG(kind)) {
    fail(Status::file_error, "{}: got {}, expected a regular file", name_,
         S_ISDIR(kind) ? "a folder" : "a pipe or a device");
  }
}

File::~File() {
  if (handle_ >= 0) close(handle_);
}

File File::scratch(const std::string& folder) {
  std::string path = folder + "/cubekiln-XXXXXX";
  File file(-1, "a scratch file in " + folder);
  file.handle_ = mkostemp(path.data(), O_CLOEXEC);
  if (!file) fail_with_errno(file.name_, "create it");
  unlink(path.c_str());
  return file;
}

File File::pin(const std::string& path) { return {open(path.c_str(), O_PATH | O_CLOEXEC), path}; }

Index File::size() const { return status_of(handle_, name_).st_size; }

void File::read(Index offset, std::span<std::byte> into) const {
  if (read_some(offset, into) != std::ssize(into)) fail(Status::file_error, "{}: cut short", name_);
}

Index File::read_some(Index offset, std::span<std::byte> into) const {
  Index done = 0;
  while (done < std::ssize(into)) {
    const Index count = pread(handle_, &into[done], into.size() - done, offset + done);
    if (count == 0) break;
    if (count < 0 && errno != EINTR) fail_with_errno(name_, "read");
    done += std::max<Index>(count, 0);
  }
  return done;
}

void File::write(Index offset, std::span<const std::byte> from) const {
  for (Index done = 0; done < std::ssize(from);) {
    const Index count = pwrite(handle_, &from[done], from.size() - done, offset + done);
    if (count < 0 && errno != EINTR) fail_with_errno(name_, "write");
    done += std::max<Index>(count, 0);
  }
}

// Such a failure shows only when a descriptor is closed.
void File::flush() const {
  if (close(dup(handle_)) != 0) fail_with_errno(name_, "write");
}

void File::sync() const {
  if (fsync(handle_) != 0 && errno != EINVAL) fail_with_errno(name_, "write");
}

std::optional<Index> File::room() const {
  struct statvfs disk{};
  if (fstatvfs(handle_, &disk) != 0 || disk.f_blocks == 0) return std::nullopt;
  // Some network file systems claim more than any file could use, or an Index could hold.
  const double free = static_cast<double>(disk.f_bavail) * static_cast<double>(disk.f_frsize);
  return static_cast<Index>(std::min(free, 0x1p62)) +
         status_of(handle_, name_).st_blocks * S_BLKSIZE;
}

bool File::is_in_memory() const {
  struct statfs system{};
  return fstatfs(handle_, &system) == 0 &&
         (system.f_type == TMPFS_MAGIC || system.f_type == RAMFS_MAGIC);
}

bool File::reserve(Index bytes) const {
  return fallocate(handle_, FALLOC_FL_KEEP_SIZE, 0, bytes) == 0 ||
         (errno != ENOSPC && errno != EDQUOT && errno != EFBIG);
}

void File::copy_permissions_of(const std::string& path) const {
  struct stat old{};
  if (stat(path.c_str(), &old) != 0) return;
  const bool keeps_group = fchown(handle_, old.st_uid, old.st_gid) == 0 ||
                           fchown(handle_, static_cast<uid_t>(-1), old.st_gid) == 0;
  constexpr const char* access_list = "system.posix_acl_access";
  std::vector<char> list(XATTR_SIZE_MAX);
  const ssize_t size = getxattr(path.c_str(), access_list, list.data(), list.size());
  if (size <= 0 || fsetxattr(handle_, access_list, list.data(), size, 0) != 0)
    fremovexattr(handle_, access_list);
  // Another group gets no more than everyone had.
  const mode_t denied = keeps_group ? 0 : S_IRWXG & ~(old.st_mode << 3);
  fchmod(handle_, old.st_mode & ACCESSPERMS & ~denied);
}

bool File::try_lock(Index byte, Sharing sharing) const {
  return set_lock(handle_, byte, sharing == Sharing::alone ? F_WRLCK : F_RDLCK);
}

void File::unlock(Index byte) const { set_lock(handle_, byte, F_UNLCK); }

std::optional<std::string> read_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file && errno == ENOENT) return std::nullopt;
  if (!file) fail_with_errno(path, "open it");
  try {
    return std::string(std::istreambuf_iterator(file), {});
  } catch (const std::ios::failure& error) {
    fail(Status::file_error, "{}: cannot read ({})", path, error.code().message());
  }
}

Index file_size_limit() {
  rlimit limit{.rlim_cur = RLIM_INFINITY};
  getrlimit(RLIMIT_FSIZE, &limit);
  return static_cast<Index>(std::min<rlim_t>(limit.rlim_cur, std::numeric_limits<Index>::max()));
}

bool matches_wildcards(const std::string& name, const std::string& pattern) {
  return fnmatch(pattern.c_str(), name.c_str(), FNM_PATHNAME) == 0;
}

void fail_with_errno(const std::string& path, std::string_view action) {
  const std::string reason = std::generic_category().message(errno);
  fail(Status::file_error, "{}: cannot {} ({})", path, action, reason);
}

std::optional<FileStamp> FileStamp::of(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  // Unsigned, so that a date after 2262 wraps round.
  const std::uint64_t ns =
      status.st_mtim.tv_sec * std::uint64_t{ns_per_second} + status.st_mtim.tv_nsec;
  return FileStamp{path, status.st_size, static_cast<Index>(ns), status.st_ino};
}

}  // namespace ckn
