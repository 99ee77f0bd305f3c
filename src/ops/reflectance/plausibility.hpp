#pragma once

#include <optional>
#include <span>
#include <string>

#include "atmosphere/table.hpp"
#include "ops/reflectance/spectra_input.hpp"

namespace ckn {

/// Why no ground can have given these spectra under this atmosphere, with the likely cause and the
/// cure; or none. `terms` are the table's at the scene's vapor, and `cube` has all its bad bands.
std::optional<std::string> implausibility_of(const SampledSpectra& spectra, const Metadata& cube,
                                             const SpectraInput& radiance, const Table& table,
                                             std::span<const reflectance::Terms> terms,
                                             Report& report);

}  // namespace ckn
