#include "engine/device_choice.hpp"

#include "core/error.hpp"
#include "engine/forecast.hpp"

namespace ckn {
namespace {

std::optional<int> device_with_arrays(std::span<const Lane> lanes, std::optional<int> wished) {
  for (const Lane& lane : lanes) {
    const Array* array = lane.array();
    if (array == nullptr || array->on_host()) continue;
    if (wished && *wished != array->device) {
      fail(Status::bad_data, "{}: got an array on CUDA device {}, expected device {}", lane.name,
           array->device, *wished);
    }
    wished = array->device;
  }
  return wished;
}

/// A trial must not fail a call that the CPU could do, as on a card that others have filled.
bool has_room_for_trial(const Request& request, Cuda& cuda, std::span<const Lane> lanes) {
  Index needed = 256 * mib;  // for the slabs in flight and the worker's tables
  for (const Lane& lane : lanes) {
    if (lane.delivery != Delivery::slabs) needed += lane.layout.bytes();
  }
  const Cuda::Selection selection(cuda.ordinal());
  return request.device_bytes_left(cuda) >= needed;
}

DeviceChoice faster_device(const Request& request, const Cost& cost, std::span<const Lane> lanes) {
  constexpr const char* faster = "faster at this size";
  Context& context = request.context();
  Experience& experience = context.experience;
  const Forecast forecast =
      forecast_pass(request.operation().name, cost, lanes, request.cpu().threads());
  if (!context.has_started_cuda() && !experience.why_no_gpu.empty())
    return {.reason = forecast.gpu_seconds < forecast.cpu_seconds ? experience.why_no_gpu : faster};

  const auto [back_end, is_trial] = experience.advise(forecast, context.has_started_cuda());
  const char* reason = is_trial ? "on trial" : faster;
  if (back_end == BackEnd::cpu) return {nullptr, reason, forecast};
  try {
    Cuda& cuda = context.cuda(0);
    if (is_trial && !has_room_for_trial(request, cuda, lanes))
      return {nullptr, "little device memory is free", forecast};
    return {&cuda, reason, forecast};
  } catch (const Error& unusable) {
    experience.why_no_gpu = unusable.what();
    return {.reason = experience.why_no_gpu};
  }
}

}  // namespace

DeviceChoice choose_device(const Request& request, const Cost& cost, std::span<const Lane> lanes) {
  const DeviceWish wish = DeviceWish::parse(request.settings().device);
  if (wish.kind == DeviceWish::Kind::cpu) return {.reason = "asked for"};

  Context& context = request.context();
  const std::optional<int> ordinal = device_with_arrays(lanes, wish.ordinal);
  if (wish.kind == DeviceWish::Kind::cuda) return {&context.cuda(ordinal.value_or(0)), "asked for"};
  if (ordinal) return {&context.cuda(*ordinal), "holds the data"};
  return faster_device(request, cost, lanes);
}

}  // namespace ckn
