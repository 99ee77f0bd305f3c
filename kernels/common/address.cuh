#pragma once

#include <type_traits>

#include "core/index.hpp"

namespace ckn {

/// Hides how an address came about. nvcc would otherwise work out its neighbours afresh from the
/// indices, in several instructions each, where a constant offset costs none.
template <class T>
__device__ T* settled(T* address) {
  asm("" : "+l"(address));
  return address;
}

/// So many values further on.
template <class T>
__device__ T* advanced(T* address, Index values) {
  using Byte = std::conditional_t<std::is_const_v<T>, const char, char>;
  return settled(reinterpret_cast<T*>(reinterpret_cast<Byte*>(address) + bytes_of<T>(values)));
}

}  // namespace ckn
