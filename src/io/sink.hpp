#pragma once

#include <string>

#include "core/cpu.hpp"
#include "io/commit.hpp"
#include "io/metadata.hpp"

namespace ckn {

/// An output that is not yet in its place. Dropped before its commit, it leaves no trace.
class PendingOutput {
 public:
  PendingOutput() = default;
  PendingOutput(const PendingOutput&) = delete;
  PendingOutput& operator=(const PendingOutput&) = delete;
  virtual ~PendingOutput() = default;

  /// Completes the output under its temporary name, and adds it to the job's commit.
  virtual void finish(Commit& /*commit*/) {}
};

/// A file in a format of an operation's own, written under a temporary name.
class PendingFile : public PendingOutput {
 public:
  [[nodiscard]] virtual const std::string& temporary_path() const = 0;
  /// Adds to the end of the file.
  virtual void append(std::string_view bytes) = 0;
};

/// An output that is written box by box: a file or a caller's array. One thread writes at a time,
/// and each element is written once.
class Sink : public PendingOutput {
 public:
  /// The type and axis order in which writing is cheapest.
  [[nodiscard]] const Layout& layout() const { return layout_; }

  /// The destination, if it is in memory.
  [[nodiscard]] virtual const Array* array() const { return nullptr; }

  /// Writes a box from a host array of the box's extents, of any type and axis order.
  virtual void write(const Box& box, const Array& from);
  /// Adds what the job has learnt since the sink was made: bad bands and provenance.
  virtual void describe(const Metadata& /*metadata*/) {}

 protected:
  Sink(Cpu& cpu, const Layout& layout) : cpu_(cpu), layout_(layout) {}

  /// Writes a box, which is inside the layout and not empty, from a dense host array whose layout
  /// is `layout().part(box)`.
  virtual void write_dense(const Box& box, const Array& from) = 0;

  [[nodiscard]] Cpu& cpu() const { return cpu_; }

 private:
  Cpu& cpu_;
  Layout layout_;
};

}  // namespace ckn
