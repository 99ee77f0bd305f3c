#pragma once

#include <optional>
#include <span>
#include <vector>

#include "atmosphere/lut.hpp"

namespace ckn {

/// The AOD, within the LUT's nodes, at which a scene's dense dark vegetation reflects half as much
/// at 660 nm as at 2120 nm, where haze hardly matters. The idea is that of NASA's Dark Target
/// algorithm (darktarget.gsfc.nasa.gov/atbd).
///
/// `radiance` is a sample of the scene's pixels with the LUT's bands fastest, and NaN for no-data.
/// None if it holds too little such vegetation, if the sensor lacks red, near-infrared or 2.1 µm
/// bands, or if aerosol barely changes what the sensor sees.
std::optional<double> retrieve_aod(const Lut& lut, std::span<const float> radiance);

/// The only bands that it reads, rising.
std::vector<Index> bands_for_aod(const Lut& lut);

}  // namespace ckn
