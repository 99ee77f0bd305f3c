#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "core/cpu.hpp"
#include "core/cuda.hpp"
#include "core/memo.hpp"
#include "core/options.hpp"
#include "core/report.hpp"
#include "engine/experience.hpp"
#include "io/files.hpp"

namespace ckn {

/// What lasts from call to call: back ends with their memory, callbacks and the latest report.
class Context {
 public:
  /// Holds a context for one job; a second holder gets an error instead of a race.
  class Claim {
   public:
    explicit Claim(Context& context);
    Claim(const Claim&) = delete;
    Claim& operator=(const Claim&) = delete;
    ~Claim();

   private:
    Context& context_;
  };

  Cpu cpu;
  Report report;
  Experience experience;  ///< for `device=auto`
  std::vector<GivenOption> defaults;
  /// Takes the fraction done; false cancels the job.
  std::function<bool(double)> progress;
  CUstream_st* callers_stream = nullptr;
  std::shared_ptr<Journal> journal;  ///< if the program wants a receipt of the job
  /// Whether the host may carry its own GDAL or HDF5, as IDL and ENVI do.
  bool isolate_libraries = false;

  /// Set-up that tasks leave behind, in case a later call needs the same.
  Memo& memo() { return memo_; }

  /// Forgets the latest report, unless a job is still writing it.
  void start_report() {
    if (!claimed_) report.clear();
  }

  /// Starts the device on first use, which takes a few tenths of a second.
  Cuda& cuda(int ordinal);
  [[nodiscard]] bool has_started_cuda() const { return !devices_.empty(); }
  void wait_for_devices() const;

  [[nodiscard]] Files& files() const;

  /// The device that holds a caller's array, or null for the host. It throws if the array is not
  /// where it claims to be, which would crash a kernel, and marks host memory that it finds pinned.
  Cuda* home_of(Array& array, std::string_view name);

 private:
  std::map<int, std::unique_ptr<Cuda>> devices_;
  std::atomic<bool> claimed_ = false;
  Memo memo_{report};  ///< last, since its values may use the back ends
};

}  // namespace ckn
