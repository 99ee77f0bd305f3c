#include "retrieval/water_vapor.hpp"

#include <span>
#include <vector>

#include "core/median.hpp"

namespace ckn {
namespace {

/// The fit takes runs of pixels from a line, and a sample's own lines are too short to fill them.
Array in_one_line(const Array* sample) {
  if (sample == nullptr) return {};
  const Index pixels = sample->extent(Axis::sample) * sample->extent(Axis::line);
  return Array::dense(sample->data,
                      sample->layout.with_extent(Axis::sample, pixels).with_extent(Axis::line, 1));
}

const Array* unless_empty(const Array& array) { return array.data != nullptr ? &array : nullptr; }

}  // namespace

SampledVapor sample_water_vapor(Cpu& cpu, const SceneAtmosphere& atmosphere,
                                const StoredSpectra& stored, const ScenePart& sample) {
  const Array spectra = in_one_line(sample.spectra);
  const Array vapor_map = in_one_line(sample.vapor_map);
  const Array elevation = in_one_line(sample.elevation_m);
  const Layout layout = state_layout(spectra.layout);
  std::vector<float> states(layout.count());
  const Array state = Array::dense(states.data(), layout);
  Correction(cpu, atmosphere, stored)
      .retrieve({&spectra, unless_empty(vapor_map), unless_empty(elevation), &state});

  const Index pixels = sample.pixels();
  const std::span flags = std::span(states).last(pixels);
  std::vector<float> vapor;
  vapor.reserve(pixels);
  for (Index pixel = 0; pixel < pixels; ++pixel) {
    if ((static_cast<unsigned>(flags[pixel]) & ~unsigned{correction::flag_beyond_table}) == 0)
      vapor.push_back(states[pixel]);
  }
  const Index count = std::ssize(vapor);
  return {median(std::move(vapor)), count};
}

}  // namespace ckn
