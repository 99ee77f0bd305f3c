#include "retrieval/radiance_checks.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <vector>

#include "core/median.hpp"

namespace ckn {
namespace {

using correction::Terms;

/// A few hundred pixels give medians and shares well enough, and each costs cache misses.
Index step_through(const SampledSpectra& spectra) {
  return std::max<Index>(1, spectra.count() / 256);
}

/// As `std::fmax`, which is a call to the library.
double larger(double a, double b) { return a > b || std::isnan(b) ? a : b; }

/// A pixel in windows where the air is clear. NaN stands for one that the sensor lacks, and fails
/// every comparison. The last is any other window, and only for a cube that has none of the rest.
struct Colour {
  static constexpr std::array centres_nm{440.0, 550.0, 865.0, 1040.0, 1620.0};
  static constexpr std::array other_centres_nm{670.0, 2200.0, 1250.0, 2100.0, 2300.0, 1720.0};
  static constexpr std::size_t windows = centres_nm.size() + 1;
  std::array<double, windows> values;

  [[nodiscard]] double blue() const { return values[0]; }
  [[nodiscard]] double green() const { return values[1]; }
  [[nodiscard]] double near_infrared() const { return values[2]; }
  [[nodiscard]] double short_wave() const { return values[4]; }
  [[nodiscard]] double brightest() const {
    return std::reduce(values.begin(), values.end(), double{NAN}, larger);
  }
  [[nodiscard]] double darkest() const {
    return std::reduce(values.begin(), values.end(), double{NAN},
                       [](double a, double b) { return a < b || std::isnan(b) ? a : b; });
  }

  /// Its reflectance over the most that a ground of its colour can have.
  [[nodiscard]] double excess() const {
    const double peak = brightest();
    // Nothing on the ground is this bright and this blue. It is the sky's own light over water.
    if (near_infrared() < 0.35 * blue() && green() < 0.85 * blue()) return peak / 0.8;
    // Snow and cloud throw light forward, and may face the sun.
    const bool is_snowy = !(larger(blue(), green()) < 0.85 * peak) && !(short_wave() > 0.7 * peak);
    if (is_snowy) return peak / 1.6;
    return peak / (darkest() > 0.7 * peak ? 1.3 : 1.05);
  }

  /// In the infrared a faint copy of land, where water is black.
  [[nodiscard]] bool is_dim_land() const {
    const bool shows_land =
        std::isnan(short_wave()) ? near_infrared() > 0.02 && green() < 0.003 : short_wave() > 0.01;
    return brightest() < 0.08 && shows_land;
  }
};

RadianceChecks::Windows bands_of_windows(const BandSet& cube) {
  constexpr double within_nm = 49.9;
  std::array<std::optional<Index>, Colour::windows> bands;
  std::ranges::transform(Colour::centres_nm, bands.begin(),
                         [&](double nm) { return cube.nearest(nm, within_nm); });
  for (const double nm : Colour::other_centres_nm) {
    if (std::ranges::count(bands, std::optional<Index>()) == std::ssize(bands))
      bands.back() = cube.nearest(nm, within_nm);
  }
  return bands;
}

/// The sampled pixels in those windows, and what they imply when multiplied by a factor.
class Scene {
 public:
  Scene(const SampledSpectra& spectra, const RadianceChecks::Windows& bands,
        std::span<const Terms> terms)
      : radiances_(spectra.count() / step_through(spectra)) {
    const Index step = step_through(spectra);
    for (std::size_t window = 0; window < terms_.size(); ++window) {
      const std::optional<Index> band = bands[window];
      terms_[window] = band ? terms[*band] : Terms{};
      spectra.visit([&](const auto& at) {
        for (Index pixel = 0; pixel < std::ssize(radiances_); ++pixel) {
          const double value = band ? at(pixel * step, *band) : NAN;
          radiances_[pixel].values[window] = std::isfinite(value) ? value : NAN;
        }
      });
    }
  }

  /// At most an eighth of the pixels are too bright or too dark, and none is far too bright.
  [[nodiscard]] bool is_ordinary() const {
    Index odd = 0;
    for (const Colour& radiance : radiances_) {
      const double excess = reflectance_of(radiance, 1).excess();
      if (excess > 2) return false;
      odd += excess > 1 || is_too_dark(radiance, 1) ? 1 : 0;
    }
    return 8 * odd <= std::ssize(radiances_);
  }

  /// What the radiance would give if light did not bounce between the ground and the air.
  [[nodiscard]] double apparent_brightness(double factor) const {
    return reflectance_of(typical(), factor, false).brightest();
  }
  [[nodiscard]] double brightness(double factor) const {
    return reflectance_of(typical(), factor).brightest();
  }

  /// Half the scene is beyond its limit, or a tenth is far beyond. Glint and fires are rarer.
  [[nodiscard]] bool is_too_bright(double factor) const {
    Index beyond = 0;
    Index far_beyond = 0;
    for (const Colour& radiance : radiances_) {
      const double excess = reflectance_of(radiance, factor).excess();
      beyond += excess > 1 ? 1 : 0;
      far_beyond += excess > 2 ? 1 : 0;
    }
    return 2 * beyond > std::ssize(radiances_) || 10 * far_beyond > std::ssize(radiances_);
  }

  [[nodiscard]] bool is_too_dark(double factor) const { return is_too_dark(typical(), factor); }

  [[nodiscard]] bool is_plausible(double factor) const {
    return !is_too_dark(factor) && !is_too_bright(factor);
  }

  /// Of the powers of ten that make it plausible, the one that gives the most ordinary ground.
  [[nodiscard]] std::optional<double> likely_factor() const {
    constexpr double ordinary = 0.3;
    std::optional<double> best;
    double min_distance = INFINITY;
    for (int power = -9; power <= 9; ++power) {
      const double factor = std::pow(10.0, power);
      const double distance = std::abs(std::log(brightness(factor) / ordinary));
      if (!(distance < min_distance) || !is_plausible(factor)) continue;
      min_distance = distance;
      best = factor;
    }
    return best;
  }

 private:
  /// The median in each window, which is found only if it is needed.
  [[nodiscard]] const Colour& typical() const {
    if (typical_) return *typical_;
    Colour& medians = typical_.emplace();
    for (std::size_t window = 0; window < terms_.size(); ++window) {
      std::vector<double> present;
      for (const Colour& radiance : radiances_) {
        if (!std::isnan(radiance.values[window])) present.push_back(radiance.values[window]);
      }
      medians.values[window] = median(std::move(present)).value_or(NAN);
    }
    return medians;
  }

  /// Darker than the air alone. In the infrared, that cannot be told from water.
  [[nodiscard]] bool is_too_dark(const Colour& radiance, double factor) const {
    constexpr double blackest = 0.002;
    const double blue = factor * radiance.blue();
    const Terms& air = terms_[std::isnan(blue) ? 1 : 0];
    const double floor = larger(0.5 * air.path_radiance, blackest * air.transmitted_radiance);
    if (std::isnan(blue)) return factor * radiance.green() < 0.5 * floor;
    // Less haze than was assumed explains a blue that is a little below the air's.
    return blue < floor ||
           (blue < 0.85 * air.path_radiance && reflectance_of(radiance, factor).is_dim_land());
  }

  [[nodiscard]] Colour reflectance_of(Colour colour, double factor, bool bounces = true) const {
    for (std::size_t window = 0; window < terms_.size(); ++window) {
      const double radiance = factor * colour.values[window];
      Terms terms = terms_[window];
      if (!bounces || radiance < terms.path_radiance) terms.spherical_albedo = 0;
      colour.values[window] = correction::reflectance_of(radiance, terms);
    }
    return colour;
  }

  std::vector<Colour> radiances_;
  mutable std::optional<Colour> typical_;
  std::array<Terms, Colour::windows> terms_{};
};

}  // namespace

double RadianceChecks::Feature::depth_in(const auto& value_in) const {
  return 1 - value_in(core) / ((1 - share) * value_in(left) + share * value_in(right));
}

RadianceChecks::RadianceChecks(const BandSet& sensor, const Lut& lut)
    : windows_(bands_of_windows(sensor)) {
  constexpr std::array<std::array<double, 3>, 3> shoulders_and_cores{
      {{742, 762, 786}, {880, 940, 1020}, {1070, 1130, 1220}}};
  for (const auto& nm : shoulders_and_cores) {
    const auto left = sensor.nearest(nm[0], 10);
    const auto core = sensor.nearest(nm[1], 10);
    const auto right = sensor.nearest(nm[2], 10);
    if (!left || !core || !right) continue;
    const std::vector<double>& centres = sensor.centres_nm;
    Feature feature{*left, *core, *right,
                    (centres[*core] - centres[*left]) / (centres[*right] - centres[*left])};
    feature.expected_depth =
        feature.depth_in([&](Index band) { return lut.terms_at(band).transmitted_radiance; });
    features_.push_back(feature);
  }
}

bool RadianceChecks::lack_absorption(const SampledSpectra& spectra) const {
  constexpr double min_telling_depth = 0.08;
  constexpr double grounds_own_depth = 0.15;
  const auto is_expected = [](const Feature& it) { return it.expected_depth > min_telling_depth; };
  const auto is_absent = [&](const Feature& feature) {
    const double limit = is_expected(feature) ? feature.expected_depth / 3 : grounds_own_depth;
    // Whether the median lies within the limits, which counting tells.
    Index count = 0;
    Index below = 0;
    Index not_above = 0;
    spectra.visit([&, step = step_through(spectra)](const auto& at) {
      for (Index pixel = 0; pixel < spectra.count(); pixel += step) {
        const double depth = feature.depth_in([&](Index band) { return at(pixel, band); });
        if (!std::isfinite(depth)) continue;
        ++count;
        below += depth <= -limit ? 1 : 0;
        not_above += depth < limit ? 1 : 0;
      }
    });
    return below <= count / 2 && not_above > count / 2;
  };
  // The deepest features come last, and one that is present settles it.
  return features_.size() >= 2 && std::ranges::any_of(features_, is_expected) &&
         std::all_of(features_.rbegin(), features_.rend(), is_absent);
}

std::optional<Implausibility> RadianceChecks::find_fault(const SampledSpectra& spectra,
                                                         Terms terms) const {
  using Kind = Implausibility::Kind;
  const Scene scene(spectra, windows_, terms);
  const bool is_plausible = scene.is_plausible(1);
  // Over water the light is the sky's, which has passed through little of the air.
  constexpr double land = 0.05;
  if ((!is_plausible || scene.brightness(1) > land) && lack_absorption(spectra))
    return Implausibility{Kind::is_reflectance};
  if (is_plausible) return std::nullopt;
  return Implausibility{scene.is_too_dark(1) ? Kind::too_dark : Kind::too_bright,
                        scene.apparent_brightness(1), scene.likely_factor()};
}

bool RadianceChecks::are_ordinary(const SampledSpectra& spectra, Terms terms) const {
  return Scene(spectra, windows_, terms).is_ordinary() && !lack_absorption(spectra);
}

}  // namespace ckn
