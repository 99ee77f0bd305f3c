#pragma once

#include <array>
#include <cstddef>
#include <cstring>

#include "core/copy_loops.hpp"

namespace ckn {

inline constexpr Index square_bytes = 16;  // every processor's vector registers hold as many

/// Transposes a square of 16 bytes a side. Interleaving the first half of its values with the
/// second, once for each bit of a row's number, exchanges rows and columns; compilers do that in
/// registers.
template <class Word>
inline void transpose_square(const std::byte* from, Index from_step, std::byte* to, Index to_step) {
  constexpr int side = square_bytes / sizeof(Word);
  constexpr int half = side * side / 2;
  std::array<Word, 2 * half> values;
  for (int i = 0; i < side; ++i) std::memcpy(&values[i * side], from + i * from_step, square_bytes);
#pragma GCC unroll 4
  for (int round = 1; round < side; round *= 2) {
    std::array<Word, 2 * half> mixed;
#pragma omp simd
    for (int i = 0; i < half; ++i) {
      mixed[2 * i] = values[i];
      mixed[2 * i + 1] = values[half + i];
    }
    values = mixed;
  }
  for (int i = 0; i < side; ++i) std::memcpy(to + i * to_step, &values[i * side], square_bytes);
}

/// Transposes a tile whose sides are whole squares. `row` is dense in the target, and `column` in
/// the source.
template <class Word>
inline void transpose_squares(const std::byte* from, std::byte* to, CopyLoop row, CopyLoop column) {
  constexpr Index side = square_bytes / sizeof(Word);
  const Index from_step = bytes_of<Word>(row.from_stride);
  const Index to_step = bytes_of<Word>(column.to_stride);
  for (Index j = 0; j < column.count; j += side) {
    for (Index i = 0; i < row.count; i += side) {
      transpose_square<Word>(from + i * from_step + bytes_of<Word>(j), from_step,
                             to + j * to_step + bytes_of<Word>(i), to_step);
    }
  }
}

}  // namespace ckn
