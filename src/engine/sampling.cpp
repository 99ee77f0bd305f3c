#include "engine/sampling.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/tiling.hpp"
#include "io/array_ends.hpp"

namespace ckn {
namespace {

bool is_on_device(const Source& source) {
  return source.array() != nullptr && !source.array()->on_host();
}

Box first_level() { return Box().with(Axis::vapor, {0, 1}); }

/// The grid's pixels in a source's own array.
Array picked_from(const Source& source, const PixelGrid& grid) {
  return grid.within(source.array()->slice(first_level()), source.layout().clip({}));
}

void read_by_lines(Context& context, Source& source, const PixelGrid& grid, Range numbers,
                   const Array& sample) {
  const Layout& scene = source.layout();
  Buffer scratch;
  for (Index number = numbers.begin; number < numbers.end; ++number) {
    const Index line = grid.lines.first + number * grid.lines.step;
    const Tiling pieces =
        Tiling::of_spectra(scene, first_level().with(Axis::line, {line, line + 1}), 4 * mib);
    if (!scratch) scratch = context.cpu.allocate(scene.part(pieces.tile(0)).bytes());
    for (Index at = 0; at < pieces.count(); ++at) {
      const Box piece = pieces.tile(at);
      const Range samples = grid.samples.numbers_in(piece[Axis::sample]);
      if (samples.size() == 0) continue;
      const Array values = scratch.as_array(scene.part(piece));
      source.read(piece, values);
      context.cpu.copy(
          grid.within(values, piece),
          sample.slice(Box().with(Axis::sample, samples).with(Axis::line, {number, number + 1})));
    }
  }
}

}  // namespace

PixelGrid::Picks PixelGrid::Picks::every(Index step, Index extent) {
  const Index first = (extent - 1) % step / 2;  // centres the grid
  return {first, step, ceil_div(extent - first, step)};
}

Range PixelGrid::Picks::numbers_in(Range range) const {
  const auto number_from = [&](Index index) {
    return std::min(count, ceil_div(std::max<Index>(index - first, 0), step));
  };
  return {number_from(range.begin), number_from(range.end)};
}

PixelGrid PixelGrid::of_about(Index pixels, const Layout& scene) {
  const Index width = scene.extent(Axis::sample);
  const Index height = scene.extent(Axis::line);
  const Index wanted_lines = std::max<Index>(std::lround(std::sqrt(pixels)), pixels / width);
  const Picks lines = Picks::every(ceil_div(height, wanted_lines), height);
  return {Picks::every(ceil_div(width, std::max<Index>(1, pixels / lines.count)), width), lines};
}

Array PixelGrid::within(const Array& array, const Box& window) const {
  Array picked = array;
  for (const auto& [axis, picks] : {std::pair{Axis::sample, samples}, {Axis::line, lines}}) {
    const Range numbers = picks.numbers_in(window[axis]);
    const Index offset = picks.first + numbers.begin * picks.step - window[axis].begin;
    picked = picked.slice(Box().with(axis, {offset, offset + 1}));
    picked.layout = picked.layout.with_extent(axis, numbers.size());
    picked.strides[picked.layout.position(axis)] = array.stride(axis) * picks.step;
  }
  return picked;
}

void fetch(Context& context, const Array& from, const Array& to) {
  if (from.layout.count() == 0) return;
  if (from.on_host()) {
    context.cpu.copy(from, to);
    return;
  }
  // Packing on the device first turns thousands of tiny transfers into one.
  Cuda& cuda = context.cuda(from.device);
  const Cuda::Selection selection(from.device);
  const OwnedArray packed = cuda.allocate(to.layout.with_type(from.type()));
  cuda.copy(from, packed);
  array_source(context.cpu, &cuda, packed)->read({}, to);
}

MemoryPool& landing_pool(Context& context, const Source& source) {
  return is_on_device(source) ? context.cuda(source.array()->device).pinned_pool()
                              : context.cpu.pool();
}

Sampler::~Sampler() {
  try {
    wait();                 // or the device would write to memory that has gone back to its pool
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the job has failed already
  }
}

void Sampler::add(Source* source) {
  OwnedArray& sample = samples_.emplace_back();
  if (source == nullptr) return;
  const Layout& scene = source->layout();
  sample = landing_pool(context_, *source)
               .take(Layout(scene.type(), {{Axis::band, scene.extent(Axis::band)},
                                           {Axis::sample, grid_.samples.count},
                                           {Axis::line, grid_.lines.count}}));
  if (!is_on_device(*source)) {
    unread_.emplace_back(source, static_cast<const Array&>(sample));
    return;
  }
  const Cuda& cuda = context_.cuda(source->array()->device);
  if (std::ranges::count(senders_, &cuda) == 0) senders_.push_back(&cuda);
  const Cuda::Selection selection(cuda.ordinal());
  cuda.copy(picked_from(*source, grid_), sample);
}

bool Sampler::reads_files() const {
  return std::ranges::any_of(unread_, [](const auto& it) { return it.first->array() == nullptr; });
}

void Sampler::read(Range numbers) {
  numbers.end = std::min(numbers.end, lines());
  const Box part = Box().with(Axis::line, numbers);
  for (const auto& [source, sample] : unread_) {
    if (source->array() == nullptr) {
      read_by_lines(context_, *source, grid_, numbers, sample);
    } else {
      context_.cpu.copy(picked_from(*source, grid_).slice(part), sample.slice(part));
    }
  }
}

Samples Sampler::take() {
  wait();
  return std::move(samples_);
}

void Sampler::wait() {
  for (const Cuda* cuda : std::exchange(senders_, {})) {
    const Cuda::Selection selection(cuda->ordinal());
    cuda->synchronize();
  }
}

}  // namespace ckn
