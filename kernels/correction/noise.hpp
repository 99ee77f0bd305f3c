#pragma once

#include <cmath>
#include <cstdint>

#include "core/cpu.hpp"
#include "core/cuda.hpp"
#include "kernels/common/split_mix.hpp"
#include "kernels/correction/math.hpp"

namespace ckn::correction {

/// One band's noise at radiance L has the deviation a sqrt(b + L) + c + share L.
struct alignas(16) NoiseModel {
  float a = 0;
  float b = 0;
  float c = 0;
  float share = 0;
};

struct AddNoise {
  View<float, 3> radiance;  ///< [sample, line, band]
  bool bands_are_fastest;
  const NoiseModel* models;  ///< for each band
  std::uint64_t seed;
  /// Where the slab lies in the scene: a value's noise depends on its place alone.
  Index first_sample;
  Index first_line;
};

/// The cosine of a share of a turn, from 0 to 1. Unlike std::cos, it vectorises.
CKN_HD float cosine_of_turn(float share) {
  const float x = 6.2831853F * (std::abs(share - 0.5F) - 0.25F);  // the angle with that sine
  const float y = x * x;
  const float tail = 1.0F / 362880 - y * (1.0F / 39916800);
  return x * (1 + y * (-1.0F / 6 + y * (1.0F / 120 + y * (-1.0F / 5040 + y * tail))));
}

/// Draws the noise of one line of a slab.
class LineNoise {
 public:
  CKN_HD LineNoise(const AddNoise& job, Index line)
      : bands_(job.radiance.shape[2]),
        first_(split_mix(split_mix(job.seed) + job.first_line + line) + job.first_sample * bands_) {
  }

  /// By Box and Muller's transform.
  [[nodiscard]] CKN_HD float added_to(float value, const NoiseModel& model, Index sample,
                                      Index band) const {
    const std::uint64_t bits = split_mix(first_ + sample * bands_ + band);
    const auto share = [](std::uint64_t part) {
      return static_cast<float>(static_cast<int>(part)) * 0x1p-24F;
    };
    const float normal = quick_root(-2 * quick_log(share((bits >> 40) + 1))) *
                         cosine_of_turn(share(bits & 0xffffff));
    return value + normal * (model.a * quick_root(model.b + value) + model.c +
                             model.share * std::abs(value));
  }

 private:
  Index bands_;
  std::uint64_t first_;
};

void add_noise(Cpu& cpu, const AddNoise& job);
void add_noise(Cuda& cuda, const AddNoise& job);

}  // namespace ckn::correction
