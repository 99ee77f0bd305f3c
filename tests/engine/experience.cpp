// How device=auto learns, on made-up machines.

#include "engine/experience.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <random>
#include <utility>

namespace {

using ckn::BackEnd;
using ckn::Experience;
using ckn::Forecast;

struct Tally {
  double seconds = 0;
  int on_gpu = 0;
  int trials = 0;
  int changes = 0;  ///< of the favourite
  BackEnd favourite = BackEnd::cpu;
};

/// Its back ends take a multiple of the forecast.
struct Machine {
  double cpu_pace = 1;
  double gpu_pace = 1;
  double noise = 0;  ///< the mean share of time that disturbances add
  double first_use_seconds = 0;
  bool has_started_cuda = true;
  bool has_gpu = true;
  Experience experience;
  std::array<bool, 2> is_used{};
  std::mt19937 random{1};  // NOLINT(cert-msc32-c,cert-msc51-cpp): tests must repeat

  double run(const Forecast& forecast, BackEnd back_end) {
    const bool on_gpu = back_end == BackEnd::gpu;
    double seconds = forecast.on(back_end) * (on_gpu ? gpu_pace : cpu_pace) *
                     (1 + noise * std::exponential_distribution()(random));
    if (!std::exchange(is_used.at(on_gpu ? 1 : 0), true)) seconds += first_use_seconds;
    experience.record(forecast, back_end, seconds);
    if (on_gpu && !std::exchange(has_started_cuda, true)) seconds += Experience::cuda_start_seconds;
    return seconds;
  }

  Tally loop(const Forecast& forecast, int passes) {
    Tally tally;
    for (int pass = 0; pass < passes; ++pass) {
      const auto [back_end, is_trial] = experience.advise(forecast, has_started_cuda);
      tally.seconds += run(forecast, has_gpu ? back_end : BackEnd::cpu);
      tally.on_gpu += back_end == BackEnd::gpu ? 1 : 0;
      tally.trials += is_trial ? 1 : 0;
      if (is_trial) continue;
      tally.changes += pass > 0 && back_end != tally.favourite ? 1 : 0;
      tally.favourite = back_end;
    }
    return tally;
  }

  [[nodiscard]] double best(const Forecast& forecast) const {
    return std::min(forecast.cpu_seconds * cpu_pace, forecast.gpu_seconds * gpu_pace) * (1 + noise);
  }
};

TEST_CASE("a first pass follows the forecast, and counts CUDA's start") {
  CHECK(Machine().loop({0.2, 0.1}, 1).on_gpu == 1);
  CHECK(Machine().loop({0.1, 0.2}, 1).on_gpu == 0);
  CHECK(Machine{.has_started_cuda = false}.loop({1, 0.2}, 1).on_gpu == 0);
  CHECK(Machine{.has_started_cuda = false}.loop({3, 0.2}, 1).on_gpu == 1);
}

TEST_CASE("a loop ends on the faster back end, though the forecast errs") {
  for (const double seconds : {5e-5, 1e-2, 1.0}) {
    for (const double foreseen : {0.7, 1.0, 1.4}) {
      for (const double cpu_pace : {0.5, 1.0, 2.0, 5.0}) {
        for (const double gpu_pace : {0.6, 1.0, 2.0, 5.0}) {
          for (const double noise : {0.0, 0.1}) {
            INFO(seconds, " ", foreseen, " ", cpu_pace, " ", gpu_pace, " ", noise);
            Machine machine{cpu_pace, gpu_pace, noise, /*first_use_seconds=*/20 * seconds};
            const Forecast forecast{seconds, seconds * foreseen};
            machine.loop(forecast, 300);
            CHECK(machine.loop(forecast, 1000).seconds <= 1.15 * 1000 * machine.best(forecast));
          }
        }
      }
    }
  }
}

TEST_CASE("a back end that cannot win is never tried") {
  CHECK(Machine().loop({0.01, 0.03}, 10'000).on_gpu == 0);
  CHECK(Machine().loop({0.03, 0.01}, 10'000).on_gpu == 10'000);
}

TEST_CASE("a slow first use is no reason to try the other back end") {
  CHECK(Machine{.first_use_seconds = 1}.loop({0.01, 0.03}, 100).trials == 0);
}

TEST_CASE("a loop starts CUDA once it has lost as much as that takes") {
  const Forecast forecast{0.11, 0.01};
  CHECK(Machine{.has_started_cuda = false}.loop(forecast, 7).on_gpu == 0);
  CHECK(Machine{.has_started_cuda = false}.loop(forecast, 100).on_gpu >= 90);
}

TEST_CASE("passes of different kinds save up for CUDA's start together") {
  Machine machine{.has_started_cuda = false};
  for (std::uint64_t kind = 0; kind < 12; ++kind) machine.loop({0.11, 0.01, kind}, 1);
  CHECK(machine.has_started_cuda);
}

TEST_CASE("a loop of any length loses little to a GPU that does not help") {
  const Forecast forecast{0.1, 0.11};
  for (const int passes : {1, 10, 30, 100, 150, 200, 1000}) {
    Machine machine{.gpu_pace = 2, .has_started_cuda = false};
    CHECK(machine.loop(forecast, passes).seconds <= 1.1 * passes * machine.best(forecast));
  }
}

TEST_CASE("a loop loses little where the forecast misses most of the work") {
  const Forecast forecast{1, 0.1};
  for (const int passes : {3, 10, 100, 1000}) {
    Machine machine{.cpu_pace = 30, .gpu_pace = 30};
    const double most = passes < 100 ? 1 : 1.25;
    CHECK(machine.loop(forecast, passes).seconds <=
          doctest::Approx(most * passes * machine.best(forecast)));
  }
}

TEST_CASE("a tie settles, however noisy") {
  for (const double seconds : {5e-5, 1e-2}) {
    for (const double noise : {0.0, 0.05, 0.3}) {
      INFO(seconds, " ", noise);
      const Tally tally = Machine{.noise = noise}.loop({seconds, seconds}, 100'000);
      CHECK(tally.changes <= 3);
      CHECK(tally.trials <= 50);
    }
  }
}

TEST_CASE("a loop leaves a GPU that others are using, and comes back") {
  Machine machine;
  const Forecast forecast{0.015, 0.01};
  CHECK(machine.loop(forecast, 10'000).favourite == BackEnd::gpu);
  machine.gpu_pace = 5;
  CHECK(machine.loop(forecast, 20).favourite == BackEnd::cpu);
  machine.gpu_pace = 1;
  CHECK(machine.loop(forecast, 100).favourite == BackEnd::gpu);
}

TEST_CASE("trials that cannot be run grow rare") {
  Machine machine{.has_started_cuda = false, .has_gpu = false};
  CHECK(machine.loop({0.011, 0.01}, 10'000).on_gpu <= 10);
}

TEST_CASE("a new kind starts from what a similar one has shown") {
  Machine machine{.cpu_pace = 3};
  REQUIRE(machine.loop({0.01, 0.015}, 20).favourite == BackEnd::gpu);
  CHECK(machine.loop({.cpu_seconds = 0.04, .gpu_seconds = 0.06, .variant = 1}, 1).on_gpu == 1);
  CHECK(machine.loop({.cpu_seconds = 0.01, .gpu_seconds = 0.015, .family = 1}, 1).on_gpu == 0);
  CHECK(machine.loop({1e-4, 1.5e-4}, 1).on_gpu == 0);
}

TEST_CASE("a kind in use outlasts a crowd of others") {
  Machine machine{.cpu_pace = 3};
  const Forecast forecast{0.01, 0.015};
  machine.loop(forecast, 20);
  int on_gpu = 0;
  for (std::uint64_t family = 1; family <= 1000; ++family) {
    machine.loop({0.01, 0.015, family}, 1);
    on_gpu += machine.loop(forecast, 1).on_gpu;
  }
  CHECK(on_gpu >= 995);
}

}  // namespace
