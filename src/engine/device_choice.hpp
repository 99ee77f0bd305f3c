#pragma once

#include <optional>
#include <span>
#include <string>

#include "engine/lane.hpp"
#include "engine/request.hpp"

namespace ckn {

struct DeviceChoice {
  Cuda* cuda = nullptr;  ///< null for the CPU
  std::string reason;
  /// Set if the context's `Experience` wants to be told the time.
  std::optional<Forecast> forecast;
};

/// Follows the option `device`. For `auto` it takes the GPU that holds the arrays, or else
/// the back end that the context's `Experience` advises.
DeviceChoice choose_device(const Request& request, const Cost& cost, std::span<const Lane> lanes);

}  // namespace ckn
