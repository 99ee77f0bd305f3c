#include "engine/experience.hpp"

#include <algorithm>
#include <cmath>

namespace ckn {
namespace {

constexpr std::size_t max_kinds = 64;
constexpr int octaves_alike = 3;
/// The factor by which the rival may be faster or slower than it seems.
constexpr double doubt = 2;
constexpr double winning_margin = 1.05;
/// Trials grow rarer by this factor, so that a loop settles but can still undo an unlucky one.
constexpr double patience_growth = 4;
/// Short passes are slow until threads are awake and caches warm, so their trials take several.
constexpr double warm_up_seconds = 1e-3;
constexpr double longest_trial = 4;
/// Starting CUDA is dear, so a gain that only the doubt allows counts for little towards it.
constexpr double weight_of_hope = 0.125;

int octave_of(const Forecast& forecast) { return std::ilogb(forecast.cpu_seconds); }

}  // namespace

double Experience::Pace::likely() const {
  // Disturbances only add time.
  const double least = std::ranges::min(latest_);
  return is_known() ? least : std::min(least, presumed_);
}

BackEnd Experience::Kind::rival() const {
  return favourite == BackEnd::cpu ? BackEnd::gpu : BackEnd::cpu;
}

double Experience::Kind::seconds(const Forecast& forecast, BackEnd back_end) {
  return forecast.on(back_end) * pace(back_end).likely();
}

void Experience::Kind::start_trial_if_earned(const Forecast& forecast) {
  double expected = seconds(forecast, rival());
  // The work may be more than was foreseen, on both back ends alike.
  if (!pace(rival()).is_known())
    expected = std::max(expected, forecast.on(rival()) * pace(favourite).likely());
  const double passes = std::min(std::ceil(warm_up_seconds / expected), longest_trial);
  const double stake = passes * expected * (doubt - 1);
  const bool is_sure = expected * doubt < seconds(forecast, favourite);
  if (!is_sure && forgone_seconds < stake * patience) return;
  trial_passes_left = static_cast<int>(passes);
  forgone_seconds = 0;
  // A favourite that is so far behind has slowed down, which may not last.
  patience = is_sure ? 1 : patience * patience_growth;
}

Experience::Kind* Experience::find(const Forecast& forecast) {
  const auto found = std::ranges::find_if(kinds_, [&, octave = octave_of(forecast)](Kind& kind) {
    return kind.variant == forecast.variant && kind.family == forecast.family &&
           kind.octave == octave;
  });
  return found != kinds_.end() ? &*found : nullptr;
}

Experience::Kind& Experience::add(const Forecast& forecast) {
  Kind added{.family = forecast.family, .variant = forecast.variant, .octave = octave_of(forecast)};
  int nearest = octaves_alike;
  for (Kind& kind : kinds_) {
    const int distance = std::abs(kind.octave - added.octave);
    if (kind.family != added.family || distance > nearest) continue;
    nearest = distance;
    for (const BackEnd each : {BackEnd::cpu, BackEnd::gpu})
      added.pace(each).presume(kind.pace(each).likely());
  }
  if (kinds_.size() < max_kinds) return kinds_.emplace_back(added);
  return *std::ranges::min_element(kinds_, {}, &Kind::last_use) = added;
}

Experience::Advice Experience::advise(const Forecast& forecast, bool has_started_cuda) {
  Kind* known = find(forecast);
  Kind& kind = known != nullptr ? *known : add(forecast);
  kind.last_use = ++uses_;

  const double foreseen_gain = std::max(0.0, forecast.cpu_seconds - forecast.gpu_seconds);
  if (!has_started_cuda && saved_up_seconds_ + foreseen_gain < cuda_start_seconds) return {};

  if (known == nullptr) {
    if (kind.seconds(forecast, BackEnd::gpu) < kind.seconds(forecast, BackEnd::cpu))
      kind.favourite = BackEnd::gpu;
  } else if (kind.trial_passes_left == 0) {
    kind.start_trial_if_earned(forecast);
  }
  if (kind.trial_passes_left == 0) return {.back_end = kind.favourite};
  --kind.trial_passes_left;
  return {.back_end = kind.rival(), .is_trial = true};
}

void Experience::record(const Forecast& forecast, BackEnd back_end, double seconds) {
  Kind* kind = find(forecast);
  if (kind == nullptr) return;
  kind->pace(back_end).add(seconds / forecast.on(back_end));
  const double usual = kind->seconds(forecast, kind->favourite);
  if (back_end != kind->favourite) {
    if (seconds * winning_margin >= usual) return;
    kind->favourite = back_end;
    kind->trial_passes_left = 0;
    return;
  }

  const BackEnd rival = kind->rival();
  const double at_best = std::min(forecast.on(rival), kind->seconds(forecast, rival)) / doubt;
  const double hoped_gain = std::max(0.0, usual - at_best);
  kind->forgone_seconds += hoped_gain;
  if (rival == BackEnd::gpu) {
    const double foreseen_gain = usual * (1 - forecast.gpu_seconds / forecast.cpu_seconds);
    saved_up_seconds_ += std::clamp(foreseen_gain, hoped_gain * weight_of_hope, hoped_gain);
  }
}

}  // namespace ckn
