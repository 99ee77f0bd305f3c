#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

namespace ckn {

enum class BackEnd : std::uint8_t { cpu, gpu };

/// What a model expects of one pass, and what makes another pass comparable to it.
struct Forecast {
  double cpu_seconds = 0;
  double gpu_seconds = 0;     ///< once CUDA has started
  std::uint64_t family = 0;   ///< the model errs alike for passes of one family and a similar size
  std::uint64_t variant = 0;  ///< those that share this too are of one kind

  [[nodiscard]] double on(BackEnd back_end) const {
    return back_end == BackEnd::cpu ? cpu_seconds : gpu_seconds;
  }
};

/// Learns which back end is faster on this machine, from the times that it is told.
///
/// Each kind of pass has a favourite, at first by the forecast. The rival gets a trial once the
/// time that it might have saved covers what the trial might lose, and only a trial changes the
/// favourite.
class Experience {
 public:
  static constexpr double cuda_start_seconds = 0.9;

  struct Advice {
    BackEnd back_end = BackEnd::cpu;
    bool is_trial = false;
  };

  /// Why CUDA did not start, so that it is not tried for every pass.
  std::string why_no_gpu;

  Advice advise(const Forecast& forecast, bool has_started_cuda);
  /// For a pass that ran to its end.
  void record(const Forecast& forecast, BackEnd back_end, double seconds);

 private:
  /// A back end's latest times, as multiples of their forecasts.
  class Pace {
   public:
    void presume(double ratio) { presumed_ = ratio; }
    void add(double ratio) { latest_[count_++ % latest_.size()] = ratio; }
    /// A lone time may hold the costs of a first use.
    [[nodiscard]] bool is_known() const { return count_ > 1; }
    [[nodiscard]] double likely() const;

   private:
    static constexpr double unknown = std::numeric_limits<double>::infinity();

    double presumed_ = 1;
    std::array<double, 4> latest_{unknown, unknown, unknown, unknown};
    std::uint64_t count_ = 0;
  };

  struct Kind {
    std::uint64_t family = 0;
    std::uint64_t variant = 0;
    int octave = 0;
    std::uint64_t last_use = 0;
    std::array<Pace, 2> paces;
    BackEnd favourite = BackEnd::cpu;
    double forgone_seconds = 0;  ///< what the rival might have saved since its last trial
    double patience = 1;
    int trial_passes_left = 0;

    [[nodiscard]] BackEnd rival() const;
    Pace& pace(BackEnd back_end) { return paces[static_cast<int>(back_end)]; }
    double seconds(const Forecast& forecast, BackEnd back_end);
    void start_trial_if_earned(const Forecast& forecast);
  };

  Kind* find(const Forecast& forecast);
  Kind& add(const Forecast& forecast);

  std::vector<Kind> kinds_;
  std::uint64_t uses_ = 0;
  /// What passes of all kinds have put towards starting CUDA.
  double saved_up_seconds_ = 0;
};

}  // namespace ckn
