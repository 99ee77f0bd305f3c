#include "gdal_io/support/no_data_marks.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <limits>
#include <ranges>

#include "io/physical.hpp"
#include "io/pieces.hpp"

namespace ckn::gdal_io {
namespace {

/// Gives every missing value the first of the marks, or NaN if there are none.
template <class T>
void unify_marks(std::span<T> values, const std::vector<double>& marks, ValidRange valid) {
  const auto stored = [](double mark) { return stored_no_data<T>(mark).value_or(0); };
  const T missing = marks.empty() ? std::numeric_limits<T>::quiet_NaN() : stored(marks.front());
  for (const double mark : marks | std::views::drop(1))
    std::ranges::replace(values, stored(mark), missing);
  // A float's limits are rounded as its values are.
  using Limit = std::conditional_t<std::is_same_v<T, float>, float, double>;
  const auto minimum = static_cast<Limit>(valid.minimum);
  const auto maximum = static_cast<Limit>(valid.maximum);
  for (T& value : values) {
    const auto compared = static_cast<Limit>(value);
    value = compared < minimum || compared > maximum ? missing : value;
  }
}

/// The type's highest or lowest value, if `valid` leaves it out.
std::optional<double> value_outside(ValidRange valid, DType type) {
  std::optional<double> outside;
  dispatch_any(type, [&]<class T>(T) {
    const auto lowest = static_cast<double>(std::numeric_limits<T>::lowest());
    const auto highest = static_cast<double>(std::numeric_limits<T>::max());
    if (lowest < valid.minimum) outside = lowest;
    if (highest > valid.maximum) outside = highest;
  });
  return outside;
}

class NanForNoData final : public Sink {
 public:
  NanForNoData(Cpu& cpu, std::unique_ptr<Sink> sink, double mark)
      : Sink(cpu, sink->layout()), sink_(std::move(sink)), mark_(mark) {}

  void finish(Commit& commit) override { sink_->finish(commit); }

 private:
  void write_dense(const Box& box, const Array& from) override {
    for_each_piece(cpu(), layout(), box, [&](const Box& piece, const Array& scratch) {
      cpu().copy(from.slice(piece.relative_to(box)), scratch);
      dispatch<float, double>(scratch.type(), [&]<class Real>(Real) {
        std::ranges::replace(std::span(scratch.as<Real>(), scratch.layout.count()),
                             static_cast<Real>(mark_), Real{NAN});
      });
      sink_->write(piece, scratch);
    });
  }

  std::unique_ptr<Sink> sink_;
  double mark_;
};

}  // namespace

std::unique_ptr<Source> with_more_no_data(Cpu& cpu, std::unique_ptr<Source> source,
                                          std::vector<double> marks, ValidRange valid) {
  std::optional<double>& own = source->metadata().no_data;
  if (own) marks.insert(marks.begin(), *own);
  const auto stored = [&](double mark) { return stored_no_data(source->layout().type(), mark); };
  std::erase_if(marks, [&](double mark) { return !stored(mark); });
  marks.erase(std::ranges::unique(marks, {}, stored).begin(), marks.end());
  const std::optional<double> outside = value_outside(valid, source->layout().type());
  if (outside && marks.empty() && !is_floating(source->layout().type())) marks.push_back(*outside);
  if (!marks.empty()) own = marks.front();
  if (!outside && marks.size() < 2) return source;
  const auto read_unified = [&cpu, marks, valid](Source& inner, const Box& box, const Array& into) {
    inner.read(box, into);
    dispatch_any(into.type(), [&]<class T>(T) {
      cpu.parallel_for(into.layout.count(), 64 * kib, [&](Range part) {
        unify_marks(std::span(into.as<T>() + part.begin, part.size()), marks, valid);
      });
    });
  };
  const Layout layout = source->layout();
  return derived_source(cpu, std::move(source), layout, read_unified);
}

std::unique_ptr<Source> with_rounded_no_data(Cpu& cpu, std::unique_ptr<Source> source) {
  const double no_data = source->metadata().no_data.value_or(0);
  const bool is_near_the_end = std::abs(std::abs(no_data) / FLT_MAX - 1) < 1e-3;
  if (source->layout().type() != DType::float32 || !is_near_the_end) return source;
  return with_more_no_data(cpu, std::move(source), {std::copysign(FLT_MAX, no_data)});
}

std::unique_ptr<Sink> with_nan_for_no_data(Cpu& cpu, std::unique_ptr<Sink> sink,
                                           const std::optional<double>& no_data) {
  const DType type = sink->layout().type();
  const std::optional<double> mark = stored_no_data(type, no_data);
  if (!mark || !is_floating(type)) return sink;
  return std::make_unique<NanForNoData>(cpu, std::move(sink), *mark);
}

}  // namespace ckn::gdal_io
