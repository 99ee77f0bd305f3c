#include <algorithm>
#include <array>
#include <memory>
#include <vector>

#include "core/prefetch.hpp"
#include "kernels/correction/aligned_floats.hpp"
#include "kernels/correction/lookup.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/correction/lookup_cpu.cpp"
#include <hwy/foreach_target.h>

#include "kernels/correction/row_writer-inl.hpp"
#include "kernels/correction/squares-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ckn::correction::HWY_NAMESPACE {
namespace {

// A tile of radiance stays in the first-level cache while every level is written from it.
constexpr Index tile_values = 4096;
constexpr Index shortest_segment = 192;
constexpr Index largest_cached_output = 16 * mib;

struct VectorTerms {
  Vector path_radiance;
  Vector transmitted_radiance;
  Vector spherical_albedo;
};

template <class T>
View<T, 4> along_rows(View<T, 4> view, bool bands_are_fastest) {
  if (bands_are_fastest) {
    std::swap(view.shape[0], view.shape[1]);
    std::swap(view.stride[0], view.stride[1]);
  }
  return view;
}

struct Tile {
  Range along;
  Range across;
  Index line = 0;
};

/// The work seen as rows along the fastest axis, and cut into tiles. A segment is the rows that are
/// written in one go: short spectra that follow each other are joined, so as to fill the vectors.
struct Rows {
  View<float, 4> out;  ///< [along, across, level, line]
  Index tile_length;
  Index segment_rows;
  Index segment_pitch;  ///< within a tile
  Index tile_rows;
  Index tiles_along;
  Index tiles_across;

  explicit Rows(const Lookup& job)
      : out(along_rows(job.reflectance, job.bands_are_fastest)),
        tile_length(std::min(out.shape[0], tile_values)),
        segment_rows(job.bands_are_fastest && out.stride[1] == tile_length
                         ? ceil_div(shortest_segment, tile_length)
                         : 1),
        segment_pitch(round_up(segment_rows * tile_length, lanes)),
        tile_rows(std::min(out.shape[1], tile_values / segment_pitch * segment_rows)),
        tiles_along(ceil_div(out.shape[0], tile_length)),
        tiles_across(ceil_div(out.shape[1], tile_rows)) {}

  [[nodiscard]] Index tile_count() const { return tiles_along * tiles_across * out.shape[3]; }

  [[nodiscard]] Tile tile(Index number) const {
    const Index along = number % tiles_along * tile_length;
    const Index across = number / tiles_along % tiles_across * tile_rows;
    return {{along, std::min(along + tile_length, out.shape[0])},
            {across, std::min(across + tile_rows, out.shape[1])},
            number / tiles_along / tiles_across};
  }

  /// Calls `body(rows, offset within the tile)`.
  template <class Body>
  HWY_INLINE void for_segments(const Tile& tile, const Body& body) const {
    Index offset = 0;
    for (Index row = tile.across.begin; row < tile.across.end; row += segment_rows) {
      body(Range{row, std::min(row + segment_rows, tile.across.end)}, offset);
      offset += segment_pitch;
    }
  }
};

/// The terms with bands contiguous, repeated for each spectrum of a segment.
class TermRows {
 public:
  TermRows(Cpu& cpu, const Atmosphere& atmosphere, Index bands, Index spectra, Index levels)
      : pitch_(round_up(bands * spectra, lanes)), of_levels_(levels) {
    cpu.parallel_for(levels, 2 * tile_values / bands, [&](Range some) {
      for (Index level = some.begin; level < some.end; ++level) {
        of_levels_[level] = std::make_unique<AlignedFloats>(3 * pitch_);
        float* path = of_levels_[level]->data();
        for (Index band = 0; band < bands; ++band) {
          const Terms terms = atmosphere.at(band, level);
          path[band] = terms.path_radiance;
          path[pitch_ + band] = terms.transmitted_radiance;
          path[2 * pitch_ + band] = terms.spherical_albedo;
        }
        for (float* row : {path, path + pitch_, path + 2 * pitch_}) {
          for (Index copy = 1; copy < spectra; ++copy) std::copy_n(row, bands, row + copy * bands);
        }
      }
    });
  }

  [[nodiscard]] const float* row(Index term, Index level) const {
    return of_levels_[level]->data() + term * pitch_;
  }

 private:
  Index pitch_;
  std::vector<std::unique_ptr<AlignedFloats>> of_levels_;
};

struct Work {
  const Lookup& job;
  const Rows& rows;
  const TermRows& term_rows;
};

/// A tile's calibrated values.
struct Radiance {
  alignas(64) std::array<float, tile_values> high{};
  alignas(64) std::array<float, tile_values> low{};
};

template <class Stored>
HWY_INLINE void calibrate(Calibration<Stored> calibration, const Stored* stored, Index count,
                          float* high, float* low) {
  if (calibration.is_exact()) {
    for_row(count, [&](Index i) HWY_ATTR { high[i] = calibration.high(stored[i]); });
    return;
  }
  for_row(count, [&](Index i) HWY_ATTR {
    const Stored value = stored[i];
    high[i] = calibration.high(value);
    low[i] = calibration.low(value);
  });
}

template <class Stored>
HWY_FLATTEN HWY_NOINLINE void load(const Work& work, const Spectra<Stored, 4>& spectra,
                                   const Tile& tile, Index level, Radiance& radiance) {
  const View<const Stored, 4> in = along_rows(spectra.values, work.job.bands_are_fastest);
  const Index length = tile.along.size();
  work.rows.for_segments(tile, [&](Range rows, Index offset) HWY_ATTR {
    const Index joined = in.stride[1] == length ? rows.size() : 1;
    for (Index row = rows.begin; row < rows.end; row += joined, offset += length) {
      calibrate(spectra.calibration, &in(tile.along.begin, row, level, tile.line), joined * length,
                &radiance.high[offset], &radiance.low[offset]);
    }
  });
}

/// The first byte of each value.
template <class T>
View<const std::byte, 4> as_bytes(const View<const T, 4>& values) {
  View<const std::byte, 4> bytes{.data = reinterpret_cast<const std::byte*>(values.data)};
  std::ranges::transform(values.stride, bytes.stride, bytes_of<T>);
  return bytes;
}

/// Each level fetches its share of the next tile, so that reading overlaps with writing.
HWY_INLINE void prefetch_share(const View<const std::byte, 4>& in, const Tile& tile, Index level,
                               Index levels) {
  const Index row_bytes = tile.along.size() * in.stride[0];
  const Index joined = in.stride[1] == row_bytes ? tile.across.size() : 1;
  const Index first = joined * row_bytes * level / levels;
  const Index count = joined * row_bytes * (level + 1) / levels - first;
  for (Index row = tile.across.begin; row < tile.across.end; row += joined)
    prefetch(&in(tile.along.begin, row, 0, tile.line) + first, count);
}

/// Within a few units in the last place. On x86 the divider would be slower than memory.
HWY_INLINE Vector divided(Vector top, Vector bottom) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  const Vector inverse = hn::ApproximateReciprocal(bottom);
  const Vector rough = hn::Mul(top, inverse);
  return hn::MulAdd(hn::NegMulAdd(rough, bottom, top), inverse, rough);
#else
  return hn::Div(top, bottom);
#endif
}

/// The forward model's `reflectance_ratio`, for vectors.
template <Formula formula, bool has_low>
HWY_INLINE Vector reflectance_of(const float* high, const float* low, const VectorTerms& terms) {
  Vector excess = hn::Sub(hn::LoadU(Floats{}, high), terms.path_radiance);
  if constexpr (has_low) excess = hn::Add(excess, hn::LoadU(Floats{}, low));
  const Vector top = formula == Formula::physical ? excess : terms.transmitted_radiance;
  const Vector other = formula == Formula::physical ? terms.transmitted_radiance : excess;
  const Vector ratio = divided(top, hn::MulAdd(top, terms.spherical_albedo, other));
  return hn::MulAdd(ratio, hn::Zero(Floats{}), ratio);  // infinity times 0 is NaN
}

template <Formula formula, bool has_low>
HWY_INLINE void write_level(const Work& work, const Tile& tile, const Radiance& radiance,
                            Index level, RowWriter& writer) {
  const Floats floats;
  // Copies, which the compiler need not read again after each store.
  const Rows layout = work.rows;
  const Atmosphere atmosphere = work.job.atmosphere;
  layout.for_segments(tile, [&](Range rows, Index offset) HWY_ATTR {
    const float* high = &radiance.high[offset];
    const float* low = &radiance.low[offset];
    const auto write = [&](const auto& terms_at) HWY_ATTR {
      writer.write(&layout.out(tile.along.begin, rows.begin, level, tile.line),
                   rows.size() * tile.along.size(), [=](Index i) HWY_ATTR {
                     return reflectance_of<formula, has_low>(high + i, low + i, terms_at(i));
                   });
    };
    if (work.job.bands_are_fastest) {
      const float* path = work.term_rows.row(0, level) + tile.along.begin;
      const float* transmitted = work.term_rows.row(1, level) + tile.along.begin;
      const float* albedo = work.term_rows.row(2, level) + tile.along.begin;
      write([=](Index i) HWY_ATTR {
        return VectorTerms{hn::LoadU(floats, path + i), hn::LoadU(floats, transmitted + i),
                           hn::LoadU(floats, albedo + i)};
      });
    } else {
      const Terms terms = atmosphere.at(rows.begin, level);
      const VectorTerms same{hn::Set(floats, terms.path_radiance),
                             hn::Set(floats, terms.transmitted_radiance),
                             hn::Set(floats, terms.spherical_albedo)};
      write([=](Index) HWY_ATTR { return same; });
    }
  });
}

/// A step is one level of one tile, with levels running fastest.
template <Formula formula, bool has_low>
HWY_FLATTEN void write_steps(const Work& work, Range steps) {
  const Lookup& job = work.job;
  const Rows& rows = work.rows;
  const Index levels = rows.out.shape[2];
  const auto bytes =
      along_rows(std::visit([](auto& in) { return as_bytes(in.values); }, job.radiance),
                 job.bands_are_fastest);
  const bool has_levels = bytes.stride[2] != 0;

  RowWriter writer(bytes_of<float>(rows.out.size()) > largest_cached_output);
  Tile tile;
  Tile next;
  Radiance radiance;
  for (Index step = steps.begin; step < steps.end; ++step) {
    const Index level = step % levels;
    if (step == steps.begin || level == 0 || has_levels) {
      tile = rows.tile(step / levels);
      next = rows.tile(std::min(step + levels, steps.end - 1) / levels);
      std::visit([&](auto& in) { load(work, in, tile, level, radiance); }, job.radiance);
    }
    if (!has_levels) prefetch_share(bytes, next, level, levels);
    write_level<formula, has_low>(work, tile, radiance, level, writer);
  }
}

template <Formula formula>
void write_steps(const Work& work, Range steps) {
  const bool is_exact =
      std::visit([](auto& in) { return in.calibration.is_exact(); }, work.job.radiance);
  (is_exact ? write_steps<formula, false> : write_steps<formula, true>)(work, steps);
}

}  // namespace

void lookup_on_target(Cpu& cpu, const Lookup& job) {
  const Rows rows(job);
  const Index levels = rows.out.shape[2];
  const TermRows term_rows(cpu, job.atmosphere, rows.out.shape[0], rows.segment_rows,
                           job.bands_are_fastest ? levels : 0);
  cpu.parallel_for(rows.tile_count() * levels,
                   16 * tile_values / (rows.tile_length * rows.tile_rows), [&](Range steps) {
                     const Work work{job, rows, term_rows};
                     job.formula == Formula::physical
                         ? write_steps<Formula::physical>(work, steps)
                         : write_steps<Formula::reciprocal>(work, steps);
                   });
}

}  // namespace ckn::correction::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ckn::correction {

HWY_EXPORT(lookup_on_target);

void lookup(Cpu& cpu, const Lookup& job) { HWY_DYNAMIC_DISPATCH(lookup_on_target)(cpu, job); }

}  // namespace ckn::correction
#endif
