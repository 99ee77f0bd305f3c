#pragma once

#include <span>
#include <string_view>

#include "engine/experience.hpp"
#include "engine/lane.hpp"

namespace ckn {

/// What a pass between host arrays or files would take on a typical server, counting the cores, the
/// memory, the bus and the files.
Forecast forecast_pass(std::string_view operation, const Cost& cost, std::span<const Lane> lanes,
                       int threads);

}  // namespace ckn
