#pragma once

#include <cstdint>
#include <vector>

#include "core/index.hpp"

namespace ckn::correction {

/// Zeros that begin on a cache line. A vector that straddles two lines costs two loads.
class AlignedFloats {
 public:
  explicit AlignedFloats(Index count) : storage_(count + cache_line_bytes / sizeof(float)) {
    const std::uintptr_t gap =
        -reinterpret_cast<std::uintptr_t>(storage_.data()) % cache_line_bytes;
    data_ = &storage_[gap / sizeof(float)];
  }
  AlignedFloats(const AlignedFloats&) = delete;
  AlignedFloats& operator=(const AlignedFloats&) = delete;

  [[nodiscard]] float* data() const { return data_; }

 private:
  std::vector<float> storage_;
  float* data_;
};

}  // namespace ckn::correction
