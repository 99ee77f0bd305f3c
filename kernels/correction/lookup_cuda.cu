// The lookup writes up to 100 values for each that it reads, so the kernel exists to keep memory
// writing. That takes stores of whole 32-byte sectors, though rows may start anywhere, and at each
// level somewhere else.
//
// A thread owns a column: one band of a few samples, evenly spaced. A team of threads owns columns
// that are neighbours in memory. Where a row starts `shift` values into a sector, the team's last
// `shift` threads write for the team before it instead, and so each store covers whole sectors.

#include <algorithm>

#include "core/cuda_check.hpp"
#include "core/tiling.hpp"
#include "kernels/common/address.cuh"
#include "kernels/common/warp.cuh"
#include "kernels/correction/lookup.hpp"

namespace ckn::correction {
namespace {

constexpr int block_threads = 256;
constexpr int sector_values = 8;
constexpr int max_column_length = 8;
constexpr Index max_grid_side = 65535;

/// Radiance as a thread holds it, so that its excess over the path radiance is as accurate as in
/// double precision.
template <class Stored>
struct Radiance {
  float stored;

  __device__ static Radiance of(Stored value, const Calibration<Stored>& calibration) {
    return {calibration.is_mark(value) ? no_data : static_cast<float>(value)};
  }
  [[nodiscard]] __device__ float above(float path, float2 scale) const {
    return fmaf(stored, scale.y, fmaf(stored, scale.x, -path));
  }
};

template <>
struct Radiance<double> {
  float high;
  float low;

  __device__ static Radiance of(double value, const Calibration<double>& calibration) {
    return {calibration.high(value), calibration.low(value)};
  }
  [[nodiscard]] __device__ float above(float path, float2 /*scale*/) const {
    return (high - path) + low;
  }
};

/// By value: choosing between references would index the registers.
template <class T>
__device__ T chosen(bool takes_first, T first, T second) {
  return takes_first ? T{first} : T{second};
}

struct Column {
  int band;
  int sample;  ///< the first; it may lie outside the line
};

/// Bit k says whether the column's k-th sample lies in the line.
using SampleMask = unsigned;

/// How the threads share one line.
struct Cuts {
  unsigned column_length;
  unsigned parts;  ///< along the samples
  unsigned blocks;
  int levels_per_thread;
};

/// BIL and BSQ: a row is one band, and a team is a warp.
struct AlongSamples {
  static constexpr int team = warp_threads;
  static constexpr int levels_at_once = 4;
  static constexpr int stores_per_thread = 24;
  /// Values of the column before that are not in the thread's own.
  static constexpr int unshared = 1;

  template <class T>
  __device__ static T* next(T* value, Index /*sample_stride*/) {
    return value + team;
  }
  __device__ static int row_band(const Column& column) { return column.band; }

  /// A thread's own column, and the one a team's width before it. False if it has none.
  __device__ static bool find(unsigned thread, unsigned bands, const Cuts& cuts, Column& own,
                              Column& before) {
    const unsigned band = thread / team / cuts.parts;
    const unsigned part = thread / team - band * cuts.parts;
    own = {static_cast<int>(band),
           static_cast<int>(part * cuts.column_length * team + thread % team)};
    before = {own.band, own.sample - team};
    return band < bands;
  }
};

/// BIP: a row is a whole line, whose bands and sectors both repeat after `team` pixels.
struct AlongBands {
  static constexpr int team = sector_values;
  static constexpr int levels_at_once = 2;
  static constexpr int stores_per_thread = 40;
  static constexpr int unshared = max_column_length;

  template <class T>
  __device__ static T* next(T* value, Index sample_stride) {
    return advanced(value, team * sample_stride);
  }
  __device__ static int row_band(const Column& /*column*/) { return 0; }

  __device__ static bool find(unsigned thread, unsigned bands, const Cuts& cuts, Column& own,
                              Column& before) {
    const unsigned period = team * bands;
    const unsigned part = thread / period;
    const auto column_at = [&](unsigned value, int first_sample) {
      return Column{static_cast<int>(value % bands),
                    first_sample + static_cast<int>(value / bands)};
    };
    const int first_sample = part * cuts.column_length * team;
    own = column_at(thread % period, first_sample);
    before = column_at(thread % period + period - team, first_sample - team);
    return part < cuts.parts;
  }
};

/// The two columns that a thread may write, and which one it writes at each level.
template <class Order>
class Columns {
 public:
  Column own;
  Column before;
  SampleMask own_samples;
  SampleMask samples_before;

  __device__ Columns(Column own_column, Column column_before, const View<float, 4>& out,
                     unsigned line, const Cuts& cuts)
      : own(own_column),
        before(column_before),
        from_end_(Order::team - threadIdx.x % Order::team),
        row_(reinterpret_cast<std::uintptr_t>(&out(0, Order::row_band(own), 0, line)) /
             sizeof(float)),
        level_stride_(out.stride[2]) {
    const auto samples_of = [&](const Column& column) {
      const int left = static_cast<int>(out.shape[0]) - column.sample;
      const unsigned count = min(max(left + Order::team - 1, 0) / Order::team, cuts.column_length);
      return ((1U << count) - 1) & (column.sample < 0 ? ~1U : ~0U);
    };
    own_samples = samples_of(own);
    samples_before = from_end_ < sector_values ? samples_of(before) : 0;
  }

  [[nodiscard]] __device__ bool steps_back(int level) const {
    return from_end_ <= (row_ + level * level_stride_) % sector_values;
  }

 private:
  unsigned from_end_;
  // In values. Only their lowest bits count.
  unsigned row_;
  unsigned level_stride_;
};

template <class Order, class Stored, int count>
__device__ void load(const Stored* source, Index sample_stride, SampleMask samples,
                     Stored (&values)[count]) {
#pragma unroll
  for (int k = 0; k < count; ++k, source = Order::next(source, sample_stride)) {
    if (samples >> k & 1) values[k] = __ldg(source);
  }
}

/// Stores `value_at(k)` at each of a column's samples.
template <class Order, class ValueAt>
__device__ void store(float* target, Index sample_stride, SampleMask samples, const Cuts& cuts,
                      const ValueAt& value_at) {
#pragma unroll
  for (int k = 0; k < max_column_length; ++k, target = Order::next(target, sample_stride)) {
    // Only a narrow line has columns of half the length or less.
    if (k > max_column_length / 2 && k == cuts.column_length) break;
    const float value = value_at(k);
    if (samples >> k & 1) __stcs(target, value);
  }
}

/// Fetches the terms of the column that is written, a few levels at a time.
template <class Order>
class TermReader {
 public:
  Terms terms[Order::levels_at_once];

  __device__ TermReader(const Atmosphere& atmosphere, const Columns<Order>& columns, int level)
      : atmosphere_(atmosphere),
        columns_(columns),
        own_path_(settled(&atmosphere.path_radiance(columns.own.band, level))) {}

  __device__ void fetch(int first_level, int end_level) {
    const View<const float, 2>& paths = atmosphere_.path_radiance;
    const Index to_before = (columns_.before.band - columns_.own.band) * paths.stride[0];
#pragma unroll
    for (int i = 0; i < Order::levels_at_once; ++i) {
      const float* path = advanced(own_path_, columns_.steps_back(first_level + i) ? to_before : 0);
      const auto term = [&](const View<const float, 2>& view) {
        return __ldg(advanced(path, view.data - paths.data));
      };
      if (first_level + i < end_level) {
        terms[i] = {__ldg(path), term(atmosphere_.transmitted_radiance),
                    term(atmosphere_.spherical_albedo)};
      }
      own_path_ = advanced(own_path_, paths.stride[1]);
    }
  }

 private:
  const Atmosphere& atmosphere_;
  const Columns<Order>& columns_;
  const float* own_path_;
};

/// The grid's x covers a stretch of the scene, y the levels, and z the stretches. A stretch's
/// radiance is then fetched in one burst and found in L2 afterwards; reads that trickle in between
/// the writes cost 6 % of the bandwidth.
template <class Order, Formula formula, class Stored>
__global__ void __launch_bounds__(block_threads, sizeof(Stored) > sizeof(float) ? 3 : 4)
    lookup_kernel(const Spectra<Stored, 4> in, float2 scale, const Atmosphere atmosphere,
                  const View<float, 4> out, const Cuts cuts, unsigned first_group) {
  const unsigned block = blockIdx.z * gridDim.x + blockIdx.x;
  const unsigned line = block / cuts.blocks;
  const unsigned thread = (block - line * cuts.blocks) * block_threads + threadIdx.x;
  Column own;
  Column before;
  if (line >= out.shape[3] || !Order::find(thread, out.shape[1], cuts, own, before)) return;
  const Columns<Order> columns(own, before, out, line, cuts);
  const int first_level = (first_group + blockIdx.y) * cuts.levels_per_thread;
  const int end_level = min(first_level + cuts.levels_per_thread, static_cast<int>(out.shape[2]));
  const auto start_of = [&](const auto& view, const Column& column) {
    return settled(&view(column.sample, column.band, first_level, line));
  };

  // Every load starts before the first is waited for.
  Stored own_stored[max_column_length];
  Stored stored_before[Order::unshared];
  load<Order>(start_of(in.values, own), in.values.stride[0], columns.own_samples, own_stored);
  load<Order>(start_of(in.values, before), in.values.stride[0], columns.samples_before,
              stored_before);
  TermReader<Order> reader(atmosphere, columns, first_level);
  reader.fetch(first_level, end_level);

  Radiance<Stored> own_radiance[max_column_length];
  Radiance<Stored> radiance_before[max_column_length];
#pragma unroll
  for (int k = 0; k < max_column_length; ++k) {
    own_radiance[k] = Radiance<Stored>::of(own_stored[k], in.calibration);
    radiance_before[k] = k < Order::unshared
                             ? Radiance<Stored>::of(stored_before[k], in.calibration)
                             : own_radiance[k - 1];
  }
  float* own_target = start_of(out, own);
  const Index to_target_before =
      (before.sample - own.sample) * out.stride[0] + (before.band - own.band) * out.stride[1];
  for (int level = first_level;; reader.fetch(level, end_level)) {
#pragma unroll
    for (const Terms& terms : reader.terms) {
      const float transmitted = usable_transmitted(terms.transmitted_radiance);
      const bool is_back = columns.steps_back(level);
      const auto reflectance_at = [&](int k) {
        const float excess =
            chosen(is_back, radiance_before[k], own_radiance[k]).above(terms.path_radiance, scale);
        return formula == Formula::physical
                   ? reflectance_ratio(excess, transmitted, terms.spherical_albedo)
                   : reflectance_ratio(transmitted, excess, terms.spherical_albedo);
      };
      store<Order>(advanced(own_target, is_back ? to_target_before : 0), out.stride[0],
                   chosen(is_back, columns.samples_before, columns.own_samples), cuts,
                   reflectance_at);
      if (++level == end_level) return;
      own_target = advanced(own_target, out.stride[2]);
    }
  }
}

template <class Order, class Stored>
void launch(Cuda& cuda, const Lookup& job, const Spectra<Stored, 4>& radiance) {
  constexpr Index blocks_per_stretch = 400;
  // Few, so that the blocks in flight write close together, yet enough to repay loading a column.
  constexpr Index stores_per_thread = Order::stores_per_thread * (sizeof(Stored) > 4 ? 2 : 1);
  const auto [samples, bands, levels, lines] = job.reflectance.shape;
  // A shifted row reaches into one more sector.
  const Index spare = ceil_div(sector_values - 1, job.bands_are_fastest ? bands : 1);
  const Index steps = ceil_div(samples + spare, Order::team);
  const Index length = even_length(steps, max_column_length);
  const Index parts = ceil_div(steps, length);
  const Index blocks = ceil_div(parts * bands * Order::team, block_threads);
  const Index stretches = std::min(ceil_div(blocks * lines, blocks_per_stretch), max_grid_side);
  const Index wanted_levels = ceil_div(stores_per_thread, length);
  // With a vapor axis, no radiance serves twice.
  const Index levels_per_thread =
      radiance.values.stride[2] != 0
          ? 1
          : even_length(levels, round_up(wanted_levels, Order::levels_at_once));
  const Cuts cuts{static_cast<unsigned>(length), static_cast<unsigned>(parts),
                  static_cast<unsigned>(blocks), static_cast<int>(levels_per_thread)};

  const auto high = static_cast<float>(radiance.calibration.scale);
  const float2 scale{high, static_cast<float>(radiance.calibration.scale - high)};
  auto* kernel = job.formula == Formula::physical
                     ? lookup_kernel<Order, Formula::physical, Stored>
                     : lookup_kernel<Order, Formula::reciprocal, Stored>;
  const Index groups = ceil_div(levels, levels_per_thread);
  for (Index group = 0; group < groups; group += max_grid_side) {
    const dim3 grid(ceil_div(blocks * lines, stretches), std::min(max_grid_side, groups - group),
                    stretches);
    kernel<<<grid, block_threads, 0, cuda.stream()>>>(radiance, scale, job.atmosphere,
                                                      job.reflectance, cuts, group);
  }
  check_launch("start the lookup");
}

}  // namespace

void lookup(Cuda& cuda, const Lookup& job) {
  std::visit(
      [&](const auto& radiance) {
        job.bands_are_fastest ? launch<AlongBands>(cuda, job, radiance)
                              : launch<AlongSamples>(cuda, job, radiance);
      },
      job.radiance);
}

}  // namespace ckn::correction
