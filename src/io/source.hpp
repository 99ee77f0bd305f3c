#pragma once

#include <string>
#include <vector>

#include "core/cpu.hpp"
#include "io/metadata.hpp"

namespace ckn {

/// An input that can be read box by box: a file, a caller's array, or a view of another source.
/// One thread reads it at a time, though not always the same one.
class Source {
 public:
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  virtual ~Source() = default;

  /// The type and axis order in which reading is cheapest.
  [[nodiscard]] const Layout& layout() const { return layout_; }
  [[nodiscard]] const Metadata& metadata() const { return metadata_; }
  Metadata& metadata() { return metadata_; }

  /// The values, if they are in memory already.
  [[nodiscard]] virtual const Array* array() const { return nullptr; }
  /// Every file behind this source, so that no output replaces one.
  [[nodiscard]] virtual std::vector<std::string> files() const { return {}; }

  /// Reads a box into a host array of the box's extents, of any type and axis order.
  virtual void read(const Box& box, const Array& into);

  /// All values, dense on the host in this source's axis order.
  OwnedArray read_all(DType type);

  /// All values, with the axes in the order of `order`, which has this source's extents.
  template <class T>
  std::vector<T> read_values(const Layout& order) {
    std::vector<T> values(order.count());
    read({}, Array::dense(values.data(), order.with_type(dtype_of<T>())));
    return values;
  }

  template <class T>
  std::vector<T> read_values() {
    return read_values<T>(layout_);
  }

 protected:
  Source(Cpu& cpu, const Layout& layout, Metadata metadata)
      : cpu_(cpu), layout_(layout), metadata_(std::move(metadata)) {}

  /// Reads a box, which is inside the layout and not empty, into a dense host array whose layout is
  /// `layout().part(box)`.
  virtual void read_dense(const Box& box, const Array& into) = 0;

  [[nodiscard]] Cpu& cpu() const { return cpu_; }

 private:
  Cpu& cpu_;
  Layout layout_;
  Metadata metadata_;
};

/// A source that reads files, or is a view of one that does.
class FileSource : public Source {
 public:
  [[nodiscard]] std::vector<std::string> files() const final { return files_; }
  void add_files(const std::vector<std::string>& paths) {
    files_.insert(files_.end(), paths.begin(), paths.end());
  }

 protected:
  using Source::Source;

 private:
  std::vector<std::string> files_;
};

}  // namespace ckn
