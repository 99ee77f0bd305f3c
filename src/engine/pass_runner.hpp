#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "engine/request.hpp"
#include "engine/ring.hpp"
#include "engine/stopwatch.hpp"

namespace ckn {

/// Takes one pass through its slabs, on the back end that suits it.
class PassRunner {
 public:
  /// Takes the fraction of the pass that is done, and throws on cancel.
  using Progress = std::function<void(double)>;

  /// Chooses the back end for these outputs, and makes the worker. `pass` must outlive this.
  PassRunner(Request& request, const Pass& pass, std::span<const Lane> outputs);

  /// Cuts a part of the work into slabs, which go to these outputs.
  void start(std::span<const Lane> outputs, const Box& part = {});
  void run_slab(const Progress& progress);
  [[nodiscard]] bool is_done() const;
  [[nodiscard]] double fraction_done() const;

  /// Waits until no thread touches the caller's arrays.
  void settle();
  /// After the last slab: waits until the outputs have all their values.
  void flush();
  /// The same, and then lets the worker conclude.
  void finish();
  /// Ends the threads, whether or not the slabs are done.
  void stop() { ring_.reset(); }

  /// Reports the count of slabs and the peaks of memory.
  void report_usage() const;

 private:
  /// While the caller's thread works for the pass, its device is current and the time counts.
  struct Turn {
    std::optional<Cuda::Selection> selection;
    Stopwatch::Lap lap;
  };

  Turn take_turn();
  Stopwatch::Lap lap_of(Stopwatch& watch) const;
  void open_lanes(std::span<const Lane> outputs);
  void choose_back_end();

  Request& request_;
  const Pass& pass_;
  Cuda* cuda_ = nullptr;
  std::optional<Forecast> forecast_;  ///< if the pass is timed
  Stopwatch turns_;
  Stopwatch callbacks_;  ///< within the turns
  Worker worker_;
  std::vector<Lane> lanes_;
  std::unique_ptr<Ring> ring_;
};

}  // namespace ckn
