#include <cmath>
#include <utility>

#include "gdal_io/products/products.hpp"

namespace ckn::gdal_io {

std::unique_ptr<Source> sum_of_parts(Cpu& cpu, std::unique_ptr<Source> whole,
                                     std::unique_ptr<Source> fraction, double divisor) {
  const double fill = std::exchange(whole->metadata().no_data, std::nullopt).value_or(NAN);
  const auto read_sums = [&cpu, fill, divisor, fraction = std::shared_ptr(std::move(fraction))](
                             Source& wholes, const Box& box, const Array& into) {
    const OwnedArray parts = cpu.allocate(into.layout);
    wholes.read(box, into);
    fraction->read(box, parts);
    auto* sums = into.as<float>();
    const auto* fractions = static_cast<const Array&>(parts).as<float>();
    cpu.parallel_for(into.layout.count(), 64 * kib, [=](Range part) {
      for (Index at = part.begin; at < part.end; ++at)
        sums[at] = sums[at] == fill ? NAN : static_cast<float>(sums[at] + fractions[at] / divisor);
    });
  };
  const Layout layout = whole->layout().with_type(DType::float32);
  return derived_source(cpu, std::move(whole), layout, read_sums);
}

}  // namespace ckn::gdal_io
