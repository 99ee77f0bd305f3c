#pragma once

#include <memory>
#include <string>
#include <vector>

#include "gdal_io/support/byte_file.hpp"
#include "io/files.hpp"

namespace ckn::gdal_io {

/// Every output is written as <name>.<random>.partial, and gets its name when it is complete.
class StagedFile final : public PendingFile {
 public:
  /// A link is written through, unless `target` gives the absolute path that the file is to get.
  explicit StagedFile(const Destination& destination, std::string target = "");
  ~StagedFile() override;

  /// Claims disk space for a file of this size, or says why the output will not fit.
  void reserve(Index bytes);
  [[nodiscard]] const ByteFile& bytes() const { return *file_; }
  [[nodiscard]] const std::string& temporary_path() const override { return partial_path_; }
  void append(std::string_view bytes) override;

  /// The destination and each path that it leads to by a link, all absolute.
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  [[nodiscard]] Replacement::File renaming() const { return {partial_path_, target_}; }
  /// Reports a write that has failed late. A file that will replace another goes to the disk.
  void flush() const;
  /// The same as a lone data file, which takes the old one's sidecars away.
  void finish(Commit& commit) override;

 private:
  Destination destination_;
  /// Absolute, since the host may change its directory between the steps of a job.
  std::vector<std::string> names_;
  std::string target_;
  std::string partial_path_;
  std::unique_ptr<ByteFile> file_;
};

/// The path and each one that it leads to by a link, with the links among their folders resolved.
std::vector<std::string> link_chain(const std::string& path);

/// Refuses a destination that is an input, or that exists and may not be replaced. `path` is its
/// absolute one.
void check_destination(const Destination& destination, const std::string& path);
/// Refuses to replace or remove a file that the job reads.
void require_not_an_input(const std::string& path, const Destination& destination);
/// Refuses an output of this size if the disk lacks the room.
void require_room(const ByteFile& file, Index bytes);

/// A file for working data in `folder`, which vanishes when it is closed.
std::unique_ptr<ByteFile> scratch_file(const std::string& folder, Ledger* ledger = nullptr);

}  // namespace ckn::gdal_io
