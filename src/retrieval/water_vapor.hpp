#pragma once

#include <optional>

#include "correction/correction.hpp"

namespace ckn {

struct SampledVapor {
  std::optional<double> median;  ///< none if no pixel gives a vapor
  Index pixels = 0;              ///< that give one
};

/// The vapor of a dense host sample of a scene, retrieved or as its map has it. It is found on the
/// CPU whatever the back end, so that both have the same fallback. An empty map is absent.
SampledVapor sample_water_vapor(Cpu& cpu, const SceneAtmosphere& atmosphere,
                                const StoredSpectra& stored, const ScenePart& sample);

}  // namespace ckn
