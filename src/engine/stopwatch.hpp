#pragma once

#include <chrono>

namespace ckn {

/// Adds up stretches of time.
class Stopwatch {
 public:
  using Clock = std::chrono::steady_clock;

  /// Counts for as long as it lives. Without a stopwatch it does not even read the clock.
  class Lap {
   public:
    explicit Lap(Stopwatch* watch) : watch_(watch) {
      if (watch_ != nullptr) watch_->total_ -= Clock::now().time_since_epoch();
    }
    Lap(const Lap&) = delete;
    Lap& operator=(const Lap&) = delete;
    ~Lap() {
      if (watch_ != nullptr) watch_->total_ += Clock::now().time_since_epoch();
    }

   private:
    Stopwatch* watch_;
  };

  /// Not during a lap.
  [[nodiscard]] double seconds() const { return std::chrono::duration<double>(total_).count(); }

 private:
  Clock::duration total_{};
};

}  // namespace ckn
