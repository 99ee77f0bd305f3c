#include "correction/dense_lut.hpp"

#include <algorithm>
#include <limits>

#include "atmosphere/interpolation.hpp"
#include "core/error.hpp"
#include "core/place.hpp"

namespace ckn {
namespace {

using correction::LutGrid;
using correction::PatchOrder;

constexpr int term_count = basic_terms.size();
constexpr auto transmitted_term = static_cast<int>(Term::transmitted_radiance);

}  // namespace

void DenseLut::Nodes::fill(Index bands, int levels, int elevations, auto value) {
  constexpr Index widest_vector = 16;
  // An odd number of cache lines, so that one band's levels spread over all of a cache's sets.
  const auto pitch = static_cast<int>((ceil_div(bands, widest_vector) | 1) * widest_vector);
  values.assign(Index{pitch} * term_count * levels * elevations, 1);
  grid = {.data = values.data(),
          .level_stride = pitch * term_count,
          .term_stride = pitch,
          .elevation_stride = pitch * term_count * levels,
          .levels = levels,
          .elevations = elevations};
  for (Index node = 0; node < Index{levels} * elevations; ++node) {
    for (int term = 0; term < term_count; ++term) {
      float* row = &values[(node * term_count + term) * pitch];
      for (Index band = 0; band < bands; ++band) row[band] = value(band, term, node);
    }
  }
}

DenseLut::DenseLut(const Lut& lut, const std::vector<double>& vapor) {
  constexpr Index floats_per_patch = 4;
  const Index bands = lut.bands.size();
  const int elevations = std::max(1, static_cast<int>(lut.nodes(elevation_axis).size()));
  // The kernels' offsets have 32 bits.
  const Index per_band = floats_per_patch * term_count * LutGrid::max_levels * elevations;
  if (bands >= std::numeric_limits<int>::max() / per_band / 2)
    fail(Status::bad_data, "got {} bands, far too many", bands);

  const Lut fine = interpolate_vapor(lut, vapor);
  std::array<const float*, term_count> terms{};
  std::ranges::transform(basic_terms, terms.begin(),
                         [&](Term term) { return fine.terms.at(term).data(); });
  const auto value = [&](Index band, int term, Index node) {
    const float found = terms[term][band + bands * node];
    return term == transmitted_term ? correction::usable_transmitted(found) : found;
  };
  nodes_.fill(bands, static_cast<int>(vapor.size()), elevations, value);
}

LutGrid DenseLut::grid(Cpu& /*cpu*/, Use use, std::span<const int> bands,
                       PatchOrder /*order*/) const {
  Latest<Nodes>& latest = on_host_[static_cast<int>(use)];
  if (std::ranges::equal(latest.bands, bands)) return latest.table.grid;
  latest.bands.clear();
  const LutGrid& all = grid();
  const auto value = [&](Index band, int term, Index node) {
    if (bands[band] == correction::blank_band) return correction::no_data;
    return all.data[bands[band] + term * Index{all.term_stride} + node * all.level_stride];
  };
  latest.table.fill(std::ssize(bands), all.levels, all.elevations, value);
  latest.bands.assign(bands.begin(), bands.end());
  return latest.table.grid;
}

#if CKN_WITH_CUDA
LutGrid DenseLut::grid(Cuda& cuda, Use use, std::span<const int> bands, PatchOrder order) const {
  OnDevice& device = on_devices_.try_emplace(cuda.ordinal(), cuda.ordinal()).first->second;
  Latest<correction::Patched>& latest = device.by_use[static_cast<int>(use)];
  if (latest.order == order && std::ranges::equal(latest.bands, bands)) return latest.table.grid;
  latest = {};
  if (!device.nodes) device.nodes = place(cuda, nodes_.values, device.pool);
  LutGrid nodes = grid();
  nodes.data = device.nodes.data<float>();
  const Buffer list = place(cuda, bands);
  latest = {{bands.begin(), bands.end()},
            order,
            make_patches(cuda, device.pool, nodes,
                         dense_view(list.data<const int>(), std::ssize(bands)), order)};
  // A later call may come on another stream.
  cuda.synchronize();
  return latest.table.grid;
}
#endif

}  // namespace ckn
