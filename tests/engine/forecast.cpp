// What device=auto expects before it has timed anything, and what it does with real calls.

#include "engine/forecast.hpp"

#include <map>

#include "io/array_ends.hpp"
#include "support/harness.hpp"

namespace {

using ckn::Forecast;
using ckn::Index;
using ckn::Memory;

struct Copy {
  Index values = 1 << 28;
  double core_seconds_each = 1e-9;
  int threads = 16;
  Memory memory = Memory::host;
  bool uses_files = false;

  [[nodiscard]] Forecast forecast() const {
    ckn::Cpu cpu;
    const ckn::Layout layout(ckn::DType::float32, {{ckn::Axis::x, values}});
    const ckn::Array array = ckn::Array::dense(nullptr, layout, memory);
    const auto source = array_source(cpu, nullptr, array);
    const auto sink = array_sink(cpu, nullptr, array);
    const std::vector<ckn::Lane> lanes{
        {.source = uses_files ? nullptr : source.get(), .layout = layout},
        {.sink = uses_files ? nullptr : sink.get(), .layout = layout}};
    const ckn::Cost cost{.core_seconds = static_cast<double>(values) * core_seconds_each};
    return forecast_pass("copy", cost, lanes, threads);
  }

  [[nodiscard]] bool favours_gpu() const { return forecast().gpu_seconds < forecast().cpu_seconds; }
};

TEST_CASE("the GPU is forecast to win where the cores are slower than moving the data") {
  CHECK_FALSE(Copy{}.favours_gpu());
  CHECK(Copy{.core_seconds_each = 1e-8}.favours_gpu());
  CHECK(Copy{.threads = 2, .memory = Memory::pinned}.favours_gpu());
  CHECK_FALSE(Copy{.values = 1000, .threads = 2, .memory = Memory::pinned}.favours_gpu());
  CHECK_FALSE(Copy{.uses_files = true}.favours_gpu());
  CHECK(Copy{.core_seconds_each = 1e-7, .uses_files = true}.favours_gpu());
}

TEST_CASE("more threads do not help a pass that memory bounds") {
  CHECK(Copy{.threads = 64}.forecast().cpu_seconds == Copy{.threads = 128}.forecast().cpu_seconds);
}

TEST_CASE("threads and the kind of memory part families, and size does not") {
  const std::uint64_t family = Copy{}.forecast().family;
  CHECK(Copy{.values = 1000}.forecast().family == family);
  CHECK(Copy{.threads = 2}.forecast().family != family);
  CHECK(Copy{.memory = Memory::pinned}.forecast().family != family);
  CHECK(Copy{.uses_files = true}.forecast().family != family);
}

TEST_CASE("each call of a loop gives exactly the result of the device that it reports") {
  const test::Grid<float> radiance({600, 100}, 7);
  const test::Grid<float> atmosphere({4, 100, 4}, 0.3F);
  cubekiln::Context context({"threads=1"});
  const auto result_on = [&](const std::string& device) {
    test::Grid<float> reflectance({600, 100, 4});
    context.lookup(radiance, atmosphere, reflectance, {"device=" + device});
    return std::move(reflectance.values);
  };
  std::map<std::string, std::vector<float>> expected{{"cpu", result_on("cpu")}};
  if (test::on_gpu()) expected["cuda:0"] = result_on("cuda");

  for (int call = 0; call < 100; ++call) {
    const std::vector<float> result = result_on("auto");
    const std::string device = context.report("device");
    if (!expected.contains(device)) expected[device] = result_on(device);
    CHECK((result == expected[device]));
  }
}

}  // namespace
