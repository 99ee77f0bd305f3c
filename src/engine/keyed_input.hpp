#pragma once

#include <memory>
#include <string_view>

#include "engine/request.hpp"

namespace ckn {

/// An input whose values are part of a key. A host array is compared where it lies, and anything
/// else is read once.
class KeyedInput {
 public:
  /// The key borrows the values from this.
  KeyedInput(Request& request, std::string_view name, Key& key);

  /// The very values that the key has.
  [[nodiscard]] Source& source() const { return *source_; }

 private:
  OwnedArray values_;
  std::unique_ptr<Source> copy_;
  Source* source_;
};

}  // namespace ckn
