#pragma once

#include <doctest/doctest.h>

#include <cubekiln/cubekiln.hpp>
#include <functional>
#include <initializer_list>
#include <string>
#include <vector>

namespace test {

/// Whether this run is for the CUDA back end.
bool on_gpu();

/// A context whose `device` defaults to this run's back end. Tests share it.
cubekiln::Context& context();

/// A path under CUBEKILN_TEST_DATA. Only tests in files named published_data*.cpp may call this.
std::string published_data(const std::string& relative_path);

/// Host values with a shape, fastest axis first.
template <class T>
struct Grid {
  cubekiln::Shape shape;
  std::vector<T> values;

  Grid() = default;
  explicit Grid(cubekiln::Shape extents, T fill = {})
      : shape(std::move(extents)),
        values(cubekiln::element_count(cubekiln::layout(CKN_UINT8, shape)), fill) {}

  [[nodiscard]] std::int64_t extent(std::size_t axis) const {
    return axis < shape.size() ? shape[axis] : 1;
  }

  template <class... Indices>
  [[nodiscard]] std::size_t offset(Indices... indices) const {
    std::int64_t at = 0;
    std::int64_t step = 1;
    std::size_t axis = 0;
    ((at += static_cast<std::int64_t>(indices) * step, step *= extent(axis++)), ...);
    return at;
  }

  T& operator()(auto... indices) { return values[offset(indices...)]; }
  const T& operator()(auto... indices) const { return values[offset(indices...)]; }

  operator ckn_array() const { return cubekiln::borrow(values, shape); }  // NOLINT(*-explicit-*)
};

/// Runs an operation and returns its output, which starts out poisoned, converted to `T`.
template <class T>
Grid<T> result_of(const std::string& operation, const std::string& output,
                  cubekiln::Arguments arguments, const cubekiln::Options& options = {}) {
  const ckn_array layout = context().output_layout(operation, output, arguments, options);
  const cubekiln::Array result = context().allocate(layout);
  Grid<T> grid(cubekiln::shape_of(layout), T{123});
  context().copy(grid, result);
  arguments.emplace_back(output, result);
  context().run(operation, arguments, options);
  context().copy(result, grid);
  return grid;
}

/// A copy of an array in device or pinned memory.
cubekiln::Array copied_to(ckn_memory memory, const ckn_array& array);

/// A copy of an array where this run's kernels use it in place.
inline cubekiln::Array copied_to_back_end(const ckn_array& array) {
  return copied_to(on_gpu() ? CKN_DEVICE : CKN_HOST, array);
}

/// Checks that `call` fails with `status`, and that the message holds each of `phrases`.
void check_refused(ckn_status status, std::initializer_list<const char*> phrases,
                   const std::function<void()>& call);

/// A folder that is removed afterwards.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  std::string operator/(const std::string& name) const { return path_ + "/" + name; }
  /// The names of what is in it, sorted.
  [[nodiscard]] std::vector<std::string> names() const;

 private:
  std::string path_;
};

}  // namespace test
