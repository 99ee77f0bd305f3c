#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/index.hpp"

namespace ckn::cli {

/// A file as it was at one moment. Renaming it changes neither its size nor its time.
struct Stamp {
  std::string path;
  Index bytes = 0;
  Index modified_ns = 0;

  /// None unless `path` is a regular file.
  static std::optional<Stamp> of(const std::string& path);

  [[nodiscard]] bool fits(const std::string& file) const;
  [[nodiscard]] bool holds() const { return fits(path); }
};

/// What a batch knows of one job from run to run. docs/batch.md describes its file.
struct Receipt {
  /// The latest attempt that finished all its outputs.
  std::vector<std::string> command;
  std::vector<Stamp> inputs;
  std::vector<std::string> folders;  ///< of MODTRAN runs, whose files are among the inputs
  std::vector<Stamp> outputs;

  /// While that attempt commits: the temporary name of each output.
  std::vector<std::string> renaming;
  /// The files that it was entitled to replace or remove.
  std::vector<Stamp> replaces;
  /// Temporary files that an attempt may have left.
  std::vector<std::string> litter;

  /// An empty receipt if the file is missing or damaged. It throws if its version is too new.
  static Receipt load(const std::string& path);
  void save(const std::string& path) const;
};

}  // namespace ckn::cli
