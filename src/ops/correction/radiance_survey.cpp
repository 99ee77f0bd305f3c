#include "ops/correction/radiance_survey.hpp"

#include <algorithm>
#include <cmath>

#include "atmosphere/radiance_units.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "engine/host_passes.hpp"

namespace ckn {
namespace {

constexpr Index pixels_at_a_glance = 64;
constexpr Index pixels_at_a_closer_look = 1024;

std::shared_ptr<Sampler> start_sampling(Request& request, Index pixels) {
  Source& radiance = request.input("radiance");
  auto sampler =
      std::make_shared<Sampler>(request.context(), PixelGrid::of_about(pixels, radiance.layout()));
  sampler->add(&radiance);
  return sampler;
}

std::vector<Index> united(const std::vector<Index>& some, const std::vector<Index>& others) {
  std::vector<Index> all(some.size() + others.size());
  all.erase(std::ranges::set_union(some, others, all.begin()).out, all.end());
  return all;
}

std::vector<Index> bad_or_opaque(Request& request, const Metadata& output,
                                 const RadianceSurvey::Terms& terms) {
  const std::vector<double>& nm = output.wavelengths_nm;
  const auto opaque = request.memo().recall(Key(nm), [&] { return OpaqueBands(nm); });
  return united(output.bad_bands, opaque->under(terms));
}

std::string doubt_of_units(double factor, const SpectraInput& radiance) {
  std::vector<std::string> cures;
  const std::string_view likely = radiance_unit_with_factor(radiance.stored().unit_factor * factor);
  if (!likely.empty()) cures.push_back(fmt::format("--radiance-units {}", likely));
  if (const auto scale = radiance.scale())
    cures.push_back(fmt::format("--scale {:g}", *scale * factor));
  return fmt::format("the radiance seems {:g} times too {} for {}: {}",
                     std::max(factor, 1 / factor), factor < 1 ? "large" : "small", radiance.units(),
                     cures.empty() ? "check the file's gains" : "try " + joined(cures, " or "));
}

std::string doubt_of_sun(std::optional<double> zenith, bool is_too_bright) {
  return fmt::format(
      "the sun{} may be too {}: check its angle, that the time is UTC and that longitude is "
      "negative to the west",
      zenith ? fmt::format(", {:.0f} degrees from the zenith,", *zenith) : "",
      is_too_bright ? "low" : "high");
}

/// With the likely cause, and the cure.
std::string explain(const Implausibility& found, const SpectraInput& radiance, const Lut& lut) {
  if (found.kind == Implausibility::Kind::is_reflectance) {
    return "radiance: it lacks the absorption bands of oxygen and water vapor, so it seems to be "
           "reflectance already";
  }
  const bool is_too_bright = found.kind == Implausibility::Kind::too_bright;
  const std::optional<double>& factor = found.likely_factor;
  const std::optional<double> zenith = parse_number(lut.recorded("sun_zenith_deg"));
  std::vector<std::string> causes{
      factor ? doubt_of_units(*factor, radiance)
             : fmt::format("the radiance may not be in {}: check --radiance-units and --scale",
                           radiance.units())};
  // No sun makes a hundredfold error.
  if (std::abs(std::log10(factor.value_or(1))) < 1.5) {
    const bool is_likelier = is_too_bright && (zenith > 60 || !factor);
    causes.insert(is_likelier ? causes.begin() : causes.end(), doubt_of_sun(zenith, is_too_bright));
  }
  return fmt::format("reflectance would be implausibly {} (typically {:.2g} at its brightest); {}",
                     is_too_bright ? "high" : "low", found.brightness, joined(causes, "; or "));
}

}  // namespace

void RadianceSurvey::declare(OptionTable& options) {
  options.add("bad-bands", marked_,
              "More bands to treat as bad, such as 0,103:112, counted from 0 in the whole cube.");
  options.add("keep-bad-bands", keeps_,
              "Keep the numbers of bad, dead and opaque bands, which otherwise are no-data.");
}

void RadianceSurvey::mark_bad_bands(Request& request) const {
  if (marked_.indices.empty()) return;
  const Index stored = request.uncut_layout("radiance").extent(Axis::band);
  if (const Index last = std::ranges::max(marked_.indices); last >= stored)
    fail(Status::bad_data, "option bad-bands: got index {}, expected 0 to {}", last, stored - 1);
  std::vector<bool> is_marked(stored);
  for (const Index band : marked_.indices) is_marked[band] = true;

  Source& radiance = request.input("radiance");
  const std::vector<Index>& kept = request.reading().bands.indices;
  std::vector<Index> bad;
  for (Index band = 0; band < radiance.layout().extent(Axis::band); ++band) {
    if (is_marked[kept.empty() ? band : kept[band]]) bad.push_back(band);
  }
  radiance.metadata().add_bad_bands(bad);
}

void RadianceSurvey::add_passes(Request& request, Steps steps, Passes& passes) {
  steps_ = std::move(steps);
  const Layout& scene = request.input("radiance").layout();
  if (scene.extent(Axis::sample) * scene.extent(Axis::line) >= telling_pixels) {
    // A device sends the pixels while the earlier passes find the atmosphere.
    glance_ = start_sampling(request, pixels_at_a_glance);
    passes.emplace_back([this, &request] {
      if (!glance_) glance_ = start_sampling(request, pixels_at_a_glance);  // after a cancel
      return look(std::move(glance_), steps_.after_glance);
    });
  }
  passes.emplace_back([this, &request]() -> std::optional<Pass> {
    if (was_glance_enough_) return std::nullopt;
    return look(start_sampling(request, pixels_at_a_closer_look), [this, &request] {
      dead_ = DeadBands(*spectra_, BandSet::of(request.input("radiance").metadata()),
                        steps_.typical_terms());
    });
  });
  passes.emplace_back([this, &request] { return search_for_light(request.input("radiance")); });
  passes.emplace_back([this]() -> std::optional<Pass> {
    if (was_glance_enough_) return std::nullopt;
    return computation(steps_.after_closer_look)();
  });
}

Pass RadianceSurvey::look(std::shared_ptr<Sampler> sampler, std::function<void()> then) {
  if (steps_.maps) {
    for (Source* map : steps_.maps()) sampler->add(map);
  }
  return sampling_pass(std::move(sampler), [this, then = std::move(then)](Samples samples) {
    samples_ = std::move(samples);
    spectra_ = std::make_unique<SampledSpectra>(samples_.front(), radiance_.stored());
    then();
  });
}

std::optional<Pass> RadianceSurvey::search_for_light(Source& cube) {
  if (!dead_.is_in_doubt()) return std::nullopt;
  const auto search = [this](const Slab& slab) {
    dead_.look_for_light({slab["radiance"], radiance_.stored()});
  };
  return scanning_pass("radiance", cube,
                       {.run = search, .has_enough = [this] { return !dead_.is_in_doubt(); }});
}

Kept<RadianceChecks> RadianceSurvey::checks_for(Request& request, const Metadata& output,
                                                const std::vector<Index>& bad) const {
  return request.memo().recall(Key(atmosphere_.kept(), bad, output.wavelengths_nm), [&] {
    return RadianceChecks({.centres_nm = output.wavelengths_nm, .bad = bad}, atmosphere_.lut());
  });
}

bool RadianceSurvey::conclude_at_a_glance(Request& request, const Terms& terms, Metadata& output,
                                          std::span<const int> vital) {
  if (spectra_->count() < telling_pixels) return false;
  std::vector<Index> bad = bad_or_opaque(request, output, terms);
  // Whether these are dead makes no difference.
  std::vector<Index> ignored = bad;
  std::erase_if(ignored, [&](Index band) { return std::ranges::count(vital, band) > 0; });
  if (has_constant_band(*spectra_, ignored) ||
      !checks_for(request, output, bad)->are_ordinary(*spectra_, terms)) {
    return false;
  }
  close(request, std::move(bad), output);
  was_glance_enough_ = true;
  return true;
}

void RadianceSurvey::conclude(Request& request, const Terms& terms, Metadata& output) {
  std::vector<Index> bad = united(bad_or_opaque(request, output, terms), dead_.bands());
  const auto found = checks_for(request, output, bad)->find_fault(*spectra_, terms);
  close(request, std::move(bad), output);
  if (!found) return;
  if (found->likely_factor) request.report().set("likely_radiance_factor", *found->likely_factor);
  atmosphere_.object(request, explain(*found, radiance_, atmosphere_.lut()));
}

void RadianceSurvey::close(Request& request, std::vector<Index> bad, Metadata& output) {
  request.report().set("bad_bands", std::vector<double>(bad.begin(), bad.end()));
  if (!keeps_) blanked_ = bad;
  output.bad_bands = std::move(bad);
}

}  // namespace ckn
