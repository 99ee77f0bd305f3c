#pragma once

#include <string_view>

#include "ops/request.hpp"

namespace ckn {

/// Refuses a map or a mask that lies over half a pixel from the scene that it has the size of. If
/// either has no map grid, there is nothing to compare.
void require_same_place(Request& request, std::string_view scene, std::string_view other);

}  // namespace ckn
