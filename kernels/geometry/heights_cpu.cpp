#include <mutex>

#include "kernels/geometry/heights.hpp"

namespace ckn::geometry {

HeightTally tally_heights(Cpu& cpu, const View<const float, 2>& metres) {
  std::mutex mutex;
  HeightTally whole;
  cpu.parallel_for(metres.shape[1], 16 * kib / metres.shape[0], [&](Range lines) {
    HeightTally part;
    for (Index line = lines.begin; line < lines.end; ++line) {
      for (Index sample = 0; sample < metres.shape[0]; ++sample) part.add(metres(sample, line));
    }
    const std::scoped_lock lock(mutex);
    whole = whole + part;
  });
  return whole;
}

}  // namespace ckn::geometry
