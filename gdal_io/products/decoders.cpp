#include "gdal_io/products/decoders.hpp"

#include <algorithm>
#include <cmath>

namespace ckn::gdal_io {
namespace {

class SumOfParts final : public FileSource {
 public:
  SumOfParts(Cpu& cpu, std::unique_ptr<Source> whole, std::unique_ptr<Source> fraction,
             double divisor)
      : FileSource(cpu, whole->layout().with_type(DType::float32), whole->metadata()),
        whole_(std::move(whole)),
        fraction_(std::move(fraction)),
        divisor_(divisor),
        fill_(std::exchange(metadata().no_data, std::nullopt).value_or(NAN)) {
    add_files(whole_->files());
  }

 private:
  void read_dense(const Box& box, const Array& into) override {
    const OwnedArray parts = cpu().allocate(into.layout);
    whole_->read(box, into);
    fraction_->read(box, parts);
    auto* sums = into.as<float>();
    const auto* fractions = static_cast<const Array&>(parts).as<float>();
    for (Index at = 0, count = into.layout.count(); at < count; ++at) {
      sums[at] = sums[at] == fill_ ? NAN : static_cast<float>(sums[at] + fractions[at] / divisor_);
    }
  }

  std::unique_ptr<Source> whole_;
  std::unique_ptr<Source> fraction_;
  double divisor_;
  double fill_;
};

}  // namespace

std::unique_ptr<Source> sum_of_parts(Cpu& cpu, std::unique_ptr<Source> whole,
                                     std::unique_ptr<Source> fraction, double divisor) {
  return std::make_unique<SumOfParts>(cpu, std::move(whole), std::move(fraction), divisor);
}

}  // namespace ckn::gdal_io
