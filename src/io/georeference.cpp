#include "io/georeference.hpp"

namespace ckn {

Georeference Georeference::resampled(std::array<double, 2> corner,
                                     std::array<double, 2> step) const {
  Georeference moved = *this;
  if (auto& terms = moved.geotransform) {
    for (const int row : {0, 3}) {
      (*terms)[row] += corner[0] * (*terms)[row + 1] + corner[1] * (*terms)[row + 2];
      (*terms)[row + 1] *= step[0];
      (*terms)[row + 2] *= step[1];
    }
  }
  for (ControlPoint& point : moved.control_points) {
    point.sample = (point.sample - corner[0]) / step[0];
    point.line = (point.line - corner[1]) / step[1];
  }
  if (auto& terms = moved.rpc) {
    // They have the line first, and count from the centre of the first pixel.
    for (const int axis : {0, 1}) {
      (*terms)[1 - axis] = ((*terms)[1 - axis] - corner[axis] - (step[axis] - 1) / 2) / step[axis];
      (*terms)[6 - axis] /= step[axis];
    }
  }
  return moved;
}

std::vector<double> Georeference::control_point_list() const {
  std::vector<double> list;
  for (const auto& [sample, line, x, y, z] : control_points)
    list.insert(list.end(), {sample, line, x, y, z});
  return list;
}

}  // namespace ckn
