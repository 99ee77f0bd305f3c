#include "engine/host_passes.hpp"

#include <algorithm>
#include <memory>

namespace ckn {

PassPlanner computation(std::function<void()> compute) {
  return
      [compute = std::move(compute)] { return Pass{.make_worker = on_host({.finish = compute})}; };
}

Pass sampling_pass(Context& context, std::vector<Source*> sources, const PixelGrid& grid,
                   std::function<void(Samples)> use) {
  struct Sampling {
    Context& context;
    std::vector<Source*> sources;
    PixelGrid grid;
    std::function<void(Samples)> use;
    Samples samples;
  };
  Pass pass;
  // Each line of a compressed file may cost a row of chunks.
  const auto is_file = [](const Source* it) { return it != nullptr && it->array() == nullptr; };
  if (std::ranges::any_of(sources, is_file))
    pass.work = {{.axis = Axis::line, .extent = grid.lines.count, .longest = 1}};
  pass.make_worker =
      [owner = std::make_shared<Sampling>(
           Sampling{context, std::move(sources), grid, std::move(use)})](Cuda* /*cuda*/) -> Worker {
    Sampling& it = *owner;
    it.samples = allocate_samples(it.context, it.sources, it.grid);
    const auto read = [&it](const Slab& slab) {
      const Range numbers = slab.work[Axis::line];
      read_samples(it.context, it.sources, it.grid,
                   {numbers.begin, std::min(numbers.end, it.grid.lines.count)}, it.samples);
    };
    return {.run = read, .finish = [&it] { it.use(std::move(it.samples)); }};
  };
  return pass;
}

Pass scanning_pass(std::string_view name, Source& source, Worker worker) {
  constexpr double values_per_second = 1e8;
  const Layout& stored = source.layout();
  const Layout spectra(stored.type(), {{Axis::band, stored.extent(Axis::band)},
                                       {Axis::sample, stored.extent(Axis::sample)},
                                       {Axis::line, stored.extent(Axis::line)}});
  return {.inputs = {{.name = name, .layout = spectra, .view = &source}},
          .work = {{Axis::line, spectra.extent(Axis::line)},
                   {Axis::sample, spectra.extent(Axis::sample)}},
          .cost = {.core_seconds = static_cast<double>(spectra.count()) / values_per_second},
          .make_worker = on_host(std::move(worker))};
}

}  // namespace ckn
