#pragma once

#include <cpl_json.h>
#include <gdal.h>

#include <array>
#include <cubekiln/cubekiln.hpp>
#include <functional>
#include <map>
#include <optional>
#include <set>

#include "gdal_plugin/connection.hpp"
#include "platform/file.hpp"

namespace ckn::gdal_plugin {

/// One output of a `correct` job, cut into strips of whole lines. One band of a strip is a GDAL
/// block. The job stays open with its files, its atmosphere and what the first pass found, so a
/// strip costs only its own pixels.
///
/// All bands of a strip are computed together. A strip that has to be computed a second time goes
/// to a scratch file, so that reading a large scene band by band computes it twice, and not once
/// for each band.
class Strips {
 public:
  using Strides = std::array<std::int64_t, 3>;  ///< of samples, lines and bands, in values

  explicit Strips(const Connection& connection);
  Strips(const Strips&) = delete;
  Strips& operator=(const Strips&) = delete;

  /// The output's size and metadata.
  [[nodiscard]] const CPLJSONObject& info() const { return info_; }
  [[nodiscard]] GDALDataType type() const { return type_; }
  [[nodiscard]] int samples() const { return samples_; }
  [[nodiscard]] int lines() const { return lines_; }
  [[nodiscard]] int bands() const { return bands_; }
  [[nodiscard]] int lines_per_strip() const { return lines_per_strip_; }
  [[nodiscard]] std::size_t strip_bytes() const { return bands_ * block_bytes_; }

  /// Returns whether the strip was computed for this call, and so has its other bands at hand.
  bool read_block(int strip, int band, void* into);

  /// Lines that come in order, at least a strip at a time, gain nothing from a cache.
  [[nodiscard]] bool are_streamed(Range lines) const {
    return lines.begin >= streamed_lines_ && lines.size() >= lines_per_strip_;
  }
  /// Computes all bands of whole lines straight into `into`. A `progress` of false cancels.
  void stream(Range lines, void* into, Strides strides,
              const std::function<bool(double)>& progress);

 private:
  /// Opens the job, and gives its `info`.
  CPLJSONObject open(const Connection& connection);
  /// Makes a call that reads files. It passes on the warnings, and throws if the call fails.
  void call(const std::function<ckn_status()>& function);
  void compute(Range lines, void* into, Strides strides);
  void compute(int strip);
  void save(int strip);

  std::string name_;
  std::string output_;
  /// They wait for the call's end, since the library silences GDAL while it reads a file.
  std::vector<std::string> warnings_;
  cubekiln::Context context_;
  std::unique_ptr<ckn_job, decltype(&ckn_job_close)> job_{nullptr, ckn_job_close};

  CPLJSONObject info_;
  GDALDataType type_;
  int samples_;
  int lines_;
  int bands_;
  int lines_per_strip_ = 1;
  std::size_t block_bytes_ = 0;

  std::vector<std::byte> latest_values_;  ///< [sample, line, band]
  std::optional<int> latest_;
  std::set<int> computed_;
  Index streamed_lines_ = 0;
  File scratch_;
  std::map<int, Index> saved_at_;
  bool can_save_ = true;
};

}  // namespace ckn::gdal_plugin
