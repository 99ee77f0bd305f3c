#pragma once

#include <optional>

#include "core/cpu.hpp"
#include "core/cuda.hpp"

namespace ckn::morphology {

enum class Rule : std::uint8_t {
  zero,
  copy,          ///< `first`, into any axis order
  widen,         ///< `first` as float32, where no-data is NaN
  narrow,        ///< the way back
  subtract,      ///< `first` - `second`, held within the type; missing where either is
  excess,        ///< the same, but never negative
  keep_missing,  ///< `first`, but missing where `second` is
};

/// A step that treats each pixel alone. The arrays have equal extents, and `target` may be one of
/// the others. Only `Rule::copy` takes rows that are not dense along x.
struct Pointwise {
  Rule rule;
  Array target;
  Array first = target;
  Array second = first;
  std::optional<double> no_data;
  /// The target's. A computed value that would equal it moves by one step.
  std::optional<double> target_no_data = no_data;
  bool is_binary = false;  ///< whether differences take every value but 0 as 1
};

void apply(Cpu& cpu, const Pointwise& job);
void apply(Cuda& cuda, const Pointwise& job);

}  // namespace ckn::morphology
