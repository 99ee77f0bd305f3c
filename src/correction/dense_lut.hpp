#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <vector>

#include "atmosphere/lut.hpp"
#include "kernels/correction/lut_grid.hpp"

namespace ckn {

/// The numbers behind a `LutGrid`, in each of the orders that kernels read.
class DenseLut {
 public:
  /// The GPU's orders keep what neighbouring threads read together: bands in BIP, or else levels.
  enum class Order : std::uint8_t { for_cpu, for_gpu_by_band, for_gpu_by_level };

  /// A LUT of one AOD at these vapor levels.
  static std::shared_ptr<const DenseLut> expanded(const Lut& lut, const std::vector<double>& vapor);

  DenseLut(Index bands, Index levels, Index elevations);

  /// Only these bands.
  [[nodiscard]] std::shared_ptr<const DenseLut> with_bands(std::span<const int> bands) const;

  /// The same with these bands made bad.
  [[nodiscard]] std::shared_ptr<const DenseLut> blanked(const std::vector<Index>& bands) const;

  /// A GPU order is made when it is first asked for.
  [[nodiscard]] const std::vector<float>& values(Order order) const;
  /// `data` holds `values(order)`, on the host or on a device.
  [[nodiscard]] correction::LutGrid grid(Order order, const float* data) const;
  [[nodiscard]] correction::LutGrid host_grid() const {
    return grid(Order::for_cpu, values(Order::for_cpu).data());
  }

 private:
  /// The latest table that was made from this one, since the next call is likely to want it too.
  struct Derived {
    std::vector<Index> bands;
    std::shared_ptr<const DenseLut> table;

    [[nodiscard]] bool is_for(const auto& wanted) const {
      return table && std::ranges::equal(bands, wanted);
    }
  };
  [[nodiscard]] Index offset(Order order, Index band, Index level, Index term,
                             Index elevation) const;
  [[nodiscard]] float node(Index band, Index level, Index term, Index elevation) const;
  /// Sets every node to `value(band, level, term, elevation)`.
  void fill(Order order, auto value) const;

  Index bands_;
  Index padded_bands_;
  Index levels_;
  Index elevations_;
  mutable std::array<std::vector<float>, 3> values_;
  mutable Derived part_;
  mutable Derived blanked_;
};

}  // namespace ckn
