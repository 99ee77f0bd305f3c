#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

#include "core/memory_pool.hpp"

namespace ckn {

/// A copy of host values, of any plain type, in the memory of a `Cpu` or a `Cuda`.
template <class Executor, class Values>
Buffer place(Executor& executor, const Values& values, MemoryPool& pool) {
  const std::span all(values);
  static_assert(std::is_trivially_copyable_v<typename decltype(all)::value_type>);
  const Array bytes =
      Array::of(std::span(reinterpret_cast<const std::uint8_t*>(all.data()), all.size_bytes()));
  Buffer buffer = pool.take(bytes.layout.bytes());
  executor.copy(bytes, buffer.as_array(bytes.layout));
  return buffer;
}

template <class Executor, class Values>
Buffer place(Executor& executor, const Values& values) {
  return place(executor, values, executor.pool());
}

}  // namespace ckn
