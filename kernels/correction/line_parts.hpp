#pragma once

#include <algorithm>

#include "core/index.hpp"

namespace ckn::correction {

/// The CPU kernels take so many pixels or bands at once, which fill the widest vector even as
/// int16.
inline constexpr Index run_length = 32;

/// Neighbouring pixels of one line.
struct LinePart {
  Range samples;
  Index line;
};

/// Numbers a scene's runs of pixels, for threads to share. A line's last run takes the remainder
/// too, so that no part is shorter than a run unless the line is.
class LineParts {
 public:
  static constexpr Index max_runs = 64;
  static constexpr Index max_samples = (max_runs + 1) * run_length;

  LineParts(Index samples, Index lines)
      : samples_(samples),
        lines_(lines),
        runs_per_line_(std::max<Index>(1, samples / run_length)) {}

  [[nodiscard]] Index runs() const { return runs_per_line_ * lines_; }

  /// Calls `body(part)` for these runs, joined where they share a line.
  template <class Body>
  void for_each(Range runs, const Body& body) const {
    while (runs.size() > 0) {
      const Index first = runs.begin % runs_per_line_;
      const Index end = std::min(first + std::min(runs.size(), max_runs), runs_per_line_);
      body(LinePart{{first * run_length, end == runs_per_line_ ? samples_ : end * run_length},
                    runs.begin / runs_per_line_});
      runs.begin += end - first;
    }
  }

 private:
  Index samples_;
  Index lines_;
  Index runs_per_line_;
};

}  // namespace ckn::correction
