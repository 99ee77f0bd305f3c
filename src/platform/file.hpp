#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "core/index.hpp"

namespace ckn {

/// An open file on disk, or none. Several threads may read and write at once. Failures throw.
class File {
 public:
  enum class Mode : std::uint8_t {
    read,            ///< a regular file
    update,          ///< created if it is missing
    create,          ///< it must not exist
    create_private,  ///< the same, and only its owner may read it
  };
  enum class Sharing : std::uint8_t { alone, shared };

  File() = default;
  /// Messages call it by its `name`, or else by its path.
  File(const std::string& path, Mode mode, const std::string& name = "");
  File(File&& other) noexcept { swap(other); }
  File& operator=(File other) noexcept {
    swap(other);
    return *this;
  }
  ~File();

  /// A private file for working data, which vanishes when it is closed.
  static File scratch(const std::string& folder);
  /// Keeps the space of the file at `path`, if there is one, from being freed meanwhile.
  static File pin(const std::string& path);

  explicit operator bool() const { return handle_ >= 0; }
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] Index size() const;

  void read(Index offset, std::span<std::byte> into) const;
  /// The number of bytes read, which is fewer at the end of the file.
  [[nodiscard]] Index read_some(Index offset, std::span<std::byte> into) const;
  void write(Index offset, std::span<const std::byte> from) const;
  /// Reports a write that has failed late, as on a network file system.
  void flush() const;
  /// Waits until the contents are on the disk.
  void sync() const;

  /// The size that its disk lets it reach, if that is known.
  [[nodiscard]] std::optional<Index> room() const;
  /// Whether its file system holds it in memory, as tmpfs does.
  [[nodiscard]] bool is_in_memory() const;
  /// Holds the space where the file system can, which also makes writes faster. False if it is
  /// full.
  [[nodiscard]] bool reserve(Index bytes) const;
  /// Takes the mode and access list of another file and, as far as we may, its owner and group.
  void copy_permissions_of(const std::string& path) const;

  /// Locks one byte, which may lie past the end, until it is unlocked or the file is closed. False
  /// if someone else holds it. Where the file system has no locks, everyone gets them at once.
  [[nodiscard]] bool try_lock(Index byte = 0, Sharing sharing = Sharing::alone) const;
  void unlock(Index byte = 0) const;

 private:
  friend class FolderLock;

  File(int handle, std::string name) : handle_(handle), name_(std::move(name)) {}
  void swap(File& other) noexcept {
    std::swap(handle_, other.handle_);
    std::swap(name_, other.name_);
  }

  int handle_ = -1;
  std::string name_;
};

/// A file as it was at one moment. Renaming it changes nothing but its path.
struct FileStamp {
  static constexpr Index ns_per_second = 1'000'000'000;

  std::string path;
  Index bytes = 0;
  Index modified_ns = 0;       ///< since 1970
  std::uint64_t identity = 0;  ///< differs once another file has taken the name

  /// None unless `path` leads to a regular file.
  static std::optional<FileStamp> of(const std::string& path);
  bool operator==(const FileStamp&) const = default;
};

/// All of a file or a pipe; none if there is no such file.
std::optional<std::string> read_file(const std::string& path);

/// The largest file that this process may write. Going past it would kill the host.
Index file_size_limit();

/// Whether a name fits a pattern with a shell's *, ? and [a-z], none of which stands for a slash.
bool matches_wildcards(const std::string& name, const std::string& pattern);

/// Throws the latest failure of a file call: "out.img: cannot write (No space left on device)".
[[noreturn]] void fail_with_errno(const std::string& path, std::string_view action);

}  // namespace ckn
