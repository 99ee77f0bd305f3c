#include "engine/forecast.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>

namespace ckn {
namespace {

// In bytes a second. Those of memory count what is read and what is written.
constexpr double core_memory_rate = 14e9;
constexpr double host_memory_rate = 125e9;
constexpr double bus_rate = 50e9;
constexpr double pageable_bus_rate = 8e9;
constexpr double file_rate = 3e9;

constexpr double cpu_call_seconds = 15e-6;
constexpr double cuda_call_seconds = 30e-6;
constexpr double ring_start_seconds = 300e-6;
constexpr double typical_slab_bytes = 12e6;

/// What moving the operands asks of each part of the machine, on one back end.
struct Load {
  double memory_bytes = 0;
  double bus_bytes = 0;
  double upload_seconds = 0;
  double download_seconds = 0;
  double file_seconds = 0;  ///< of all files, each of which keeps a core busy
  double longest_file_seconds = 0;

  Load(std::span<const Lane> lanes, bool on_gpu) {
    for (const Lane& lane : lanes) {
      const auto bytes = static_cast<double>(lane.layout.bytes());
      const Array* array = lane.array();
      const bool is_copied = lane.route(on_gpu).host_buffer;
      if (array == nullptr) {
        file_seconds += bytes / file_rate;
        longest_file_seconds = std::max(longest_file_seconds, bytes / file_rate);
      } else if (is_copied) {
        memory_bytes += 2 * bytes;
      }
      if (!on_gpu) {
        memory_bytes += bytes;
        continue;
      }
      const bool is_pinned = is_copied || (array != nullptr && array->memory == Memory::pinned);
      bus_bytes += bytes;
      (lane.source != nullptr ? upload_seconds : download_seconds) +=
          bytes / (is_pinned ? bus_rate : pageable_bus_rate);
    }
  }

  [[nodiscard]] double host_seconds(double core_seconds, int threads) const {
    return std::max({(core_seconds + file_seconds) / threads, longest_file_seconds,
                     memory_bytes / std::min(threads * core_memory_rate, host_memory_rate)});
  }
};

double gpu_seconds(const Cost& cost, const Load& load, int threads) {
  const double host = load.host_seconds(0, threads);
  const double all = host + load.upload_seconds + cost.gpu_seconds + load.download_seconds;
  const double slabs = load.bus_bytes / typical_slab_bytes;
  if (slabs <= 1) return cuda_call_seconds + all;
  // The stages overlap, except on the way into the first slab and out of the last.
  const double slowest =
      std::max({host, load.upload_seconds, cost.gpu_seconds, load.download_seconds});
  return ring_start_seconds + slowest + (all - slowest) / slabs;
}

void mix(std::uint64_t& hash, auto value) {
  constexpr std::uint64_t odd = 0x9e3779b97f4a7c15;
  hash = (std::rotl(hash, 5) + static_cast<std::uint64_t>(value) + 1) * odd;
}

}  // namespace

Forecast forecast_pass(std::string_view operation, const Cost& cost, std::span<const Lane> lanes,
                       int threads) {
  Forecast forecast{
      .cpu_seconds = cpu_call_seconds + Load(lanes, false).host_seconds(cost.core_seconds, threads),
      .gpu_seconds = gpu_seconds(cost, Load(lanes, true), threads),
      .family = std::hash<std::string_view>()(operation)};
  mix(forecast.family, threads);
  for (const Lane& lane : lanes) {
    const Array* array = lane.array();
    mix(forecast.family, array != nullptr ? static_cast<int>(array->memory) : -1);
    mix(forecast.variant, lane.layout.type());
    mix(forecast.variant, lane.layout.position(Axis::band));
  }
  // Options that add work, such as noise, shift the balance at any size.
  mix(forecast.variant, std::ilogb(forecast.gpu_seconds / forecast.cpu_seconds));
  return forecast;
}

}  // namespace ckn
