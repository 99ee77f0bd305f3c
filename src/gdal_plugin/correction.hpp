#pragma once

#include <cpl_json.h>

#include <cubekiln/cubekiln.hpp>

#include "gdal_plugin/connection.hpp"

namespace ckn::gdal_plugin {

/// One output of a `correct` job that stays open. The job keeps the files, the atmosphere and what
/// the first pass found, so a window costs only its own pixels.
class Correction {
 public:
  explicit Correction(const Connection& connection);
  Correction(const Correction&) = delete;
  Correction& operator=(const Correction&) = delete;
  ~Correction() = default;

  /// The output's size and metadata.
  [[nodiscard]] CPLJSONObject info();

  /// Fills whole lines of all bands.
  void read(int first_line, const ckn_array& lines);

 private:
  /// Makes a call that reads files. It passes on the warnings, and throws if the call fails.
  void call(const std::function<ckn_status()>& function);

  std::string name_;
  std::string output_;
  /// They wait for the call's end, since the library silences GDAL while it reads a file.
  std::vector<std::string> warnings_;
  cubekiln::Context context_;
  std::unique_ptr<ckn_job, decltype(&ckn_job_close)> job_{nullptr, ckn_job_close};
};

}  // namespace ckn::gdal_plugin
