// What the runner promises for every operation, tried on the lookup.

#include <algorithm>
#include <array>
#include <cfenv>
#include <cmath>
#include <thread>

#include "support/harness.hpp"

extern "C" int run_c_client(const char* device_option);

namespace {

using test::check_refused;
using test::Grid;

struct Chunk {
  Grid<float> radiance{{256, 32, 24}, 7};
  Grid<float> atmosphere{{4, 32, 50}, 2};
  Grid<float> reflectance{{256, 32, 50, 24}};
  cubekiln::Context context{{test::on_gpu() ? "device=cuda" : "device=cpu"}};

  void run(cubekiln::Options options = {}) {
    options.emplace_back("layout=bil");
    context.lookup(radiance, atmosphere, reflectance, options);
  }

  [[nodiscard]] bool is_complete() const {
    return std::ranges::all_of(reflectance.values,
                               [](float value) { return std::abs(value - 5.0F / 12) < 1e-6F; });
  }
};

}  // namespace

TEST_CASE("a C99 client") {
  CHECK(run_c_client(test::on_gpu() ? "device=cuda" : "device=cpu") == 0);
}

TEST_CASE_FIXTURE(Chunk, "progress rises to 1, a cancel stops the job, and the context lives on") {
  std::vector<double> fractions;
  context.on_progress([&](double fraction) {
    fractions.push_back(fraction);
    return true;
  });
  run();
  CHECK(std::ranges::is_sorted(fractions));
  CHECK(fractions.front() == 0);
  CHECK(fractions.back() == 1);

  context.on_progress([](double fraction) { return fraction == 0; });
  check_refused(CKN_CANCELLED, {"lookup was cancelled"}, [&] { run(); });
  context.on_progress([&](double /*fraction*/) {
    run();
    return true;
  });
  check_refused(CKN_BAD_USAGE, {"busy"}, [&] { run(); });
  context.on_progress(nullptr);
  reflectance.values.assign(reflectance.values.size(), 0);
  run();
  CHECK(is_complete());
}

TEST_CASE_FIXTURE(Chunk, "a job in steps gives the whole result, and outlives its context") {
  // Every other sample: such an output goes through buffers, and so through several slabs.
  Grid<float> wide({512, 32, 50, 24});
  const ckn_array in = radiance;
  const ckn_array terms = atmosphere;
  ckn_array out = reflectance;
  out.data = wide.values.data();
  std::ranges::copy(std::array<std::int64_t, 4>{2, 512, 512 * 32, 512 * 32 * 50}, out.stride);
  const std::array<ckn_argument, 3> arguments{
      {{"radiance", &in}, {"atmosphere", &terms}, {"reflectance", &out}}};
  const std::array<const char*, 2> options{"layout=bil", nullptr};
  ckn_job* job = nullptr;
  REQUIRE(ckn_job_open(context.get(), "lookup", arguments.data(), 3, options.data(), &job) ==
          CKN_OK);
  context = cubekiln::Context();
  int steps = 0;
  for (double done = 0; done < 1; ++steps) REQUIRE(ckn_job_step(job, 0, &done) == CKN_OK);
  ckn_job_close(job);
  context.copy(out, reflectance);
  CHECK(steps > 2);
  CHECK(is_complete());
}

TEST_CASE_FIXTURE(Chunk, "malformed arrays are refused") {
  const auto refused = [&](const char* phrase, auto spoil) {
    ckn_array in = radiance;
    ckn_array out = reflectance;
    spoil(in, out);
    check_refused(CKN_BAD_DATA, {phrase},
                  [&] { context.lookup(in, atmosphere, out, {"layout=bil"}); });
  };
  refused("null pointer", [](ckn_array& in, ckn_array&) { in.data = nullptr; });
  refused("not aligned",
          [](ckn_array& in, ckn_array&) { in.data = static_cast<char*>(in.data) + 1; });
  refused("type code 6", [](ckn_array& in, ckn_array&) { in.dtype = 6; });
  refused("rank 9", [](ckn_array& in, ckn_array&) { in.rank = 9; });
  refused("length 0", [](ckn_array& in, ckn_array&) { in.shape[1] = 0; });
  refused("too large", [](ckn_array& in, ckn_array&) { in.shape[0] = INT64_MAX; });
  refused("stride -1", [](ckn_array& in, ckn_array&) { in.stride[0] = -1; });
  refused("memory kind 7", [](ckn_array& in, ckn_array&) { in.memory = 7; });
  refused("reserved", [](ckn_array& in, ckn_array&) { in.reserved[2] = 1; });
  refused("share memory", [](ckn_array&, ckn_array& out) { out.stride[0] = 1; });
  refused("write over radiance",
          [](ckn_array& in, ckn_array& out) { in.data = static_cast<float*>(out.data) + 9; });
  if (test::on_gpu()) {
    refused("CUDA device 0", [](ckn_array& in, ckn_array&) { in.memory = CKN_DEVICE; });
    const cubekiln::Array on_device = test::copied_to(CKN_DEVICE, radiance);
    refused("marked as host", [&](ckn_array& in, ckn_array&) { in.data = on_device->data; });
  }
  run();
  CHECK(is_complete());
}

TEST_CASE_FIXTURE(Chunk, "wrong names, options and null pointers are refused") {
  check_refused(CKN_BAD_USAGE, {"unknown operation 'look'", "lookup"},
                [&] { context.run("look", {}); });
  check_refused(CKN_BAD_USAGE, {"no argument 'image'", "radiance"},
                [&] { context.run("lookup", {{"image", radiance}}); });
  check_refused(CKN_BAD_USAGE, {"given twice"},
                [&] { context.run("lookup", {{"radiance", radiance}, {"radiance", radiance}}); });
  check_refused(CKN_BAD_USAGE, {"unknown option 'colour'", "formula"},
                [&] { run({"colour=red"}); });
  check_refused(CKN_BAD_USAGE, {"threads", "'1.5'", "whole number"}, [&] { run({"threads=1.5"}); });
  check_refused(CKN_BAD_USAGE, {"memory", "'lots'", "512M"}, [&] { run({"memory=lots"}); });
  check_refused(CKN_BAD_USAGE, {"device", "'gpu'", "cuda:N"}, [&] { run({"device=gpu"}); });
  check_refused(CKN_BAD_USAGE, {"unknown option"},
                [&] { const cubekiln::Context other({"formula=physical"}); });
  check_refused(CKN_DEVICE_ERROR, {"no CUDA device"}, [&] { run({"device=cuda:999"}); });

  CHECK(ckn_run(nullptr, "lookup", nullptr, 0, nullptr) == CKN_BAD_USAGE);
  CHECK(ckn_run(context.get(), nullptr, nullptr, 0, nullptr) == CKN_BAD_USAGE);
  CHECK(ckn_run(context.get(), "lookup", nullptr, 2, nullptr) == CKN_BAD_USAGE);
  CHECK(ckn_run_files(context.get(), "lookup", nullptr, nullptr) == CKN_BAD_USAGE);
  CHECK(ckn_job_step(nullptr, 0, nullptr) == CKN_BAD_USAGE);
  CHECK(ckn_context_create(nullptr, nullptr) == CKN_BAD_USAGE);
  CHECK(std::string(ckn_last_report(nullptr)) == "{}");
  ckn_array foreign = radiance;
  CHECK(ckn_array_free(&foreign) == CKN_BAD_USAGE);
}

TEST_CASE_FIXTURE(
    Chunk, "memory that runs out is an error or smaller slabs, and the context stays usable") {
  const ckn_memory memory = test::on_gpu() ? CKN_DEVICE : CKN_HOST;
  check_refused(CKN_OUT_OF_MEMORY, {"cannot allocate 4.0 TiB"}, [&] {
    context.allocate(cubekiln::layout(CKN_FLOAT32, {std::int64_t{1} << 40}), memory);
  });
  if (test::on_gpu()) {
    check_refused(CKN_OUT_OF_MEMORY, {"--device-memory"}, [&] { run({"device-memory=1K"}); });
  }
  run({"device-memory=3M", "memory=4M"});
  CHECK(is_complete());
  CHECK(std::stol(context.report("device_bytes")) <= 3 << 20);
  CHECK(std::stol(context.report("host_bytes")) <= 4 << 20);
}

TEST_CASE_FIXTURE(Chunk, "only a flag may be a bare key") {
  run({"overwrite"});
  check_refused(CKN_BAD_USAGE, {"formula", "no value"}, [&] { run({"formula"}); });
  check_refused(CKN_BAD_USAGE, {"table", "no value"}, [&] { run({"table"}); });
}

TEST_CASE_FIXTURE(Chunk, "several of a report's texts can be held at once") {
  run();
  const char* device = ckn_report_value(context.get(), "device");
  const char* json = ckn_last_report(context.get());
  CHECK(std::stoi(ckn_report_value(context.get(), "slabs")) > 0);
  CHECK(std::string(device) == (test::on_gpu() ? "cuda:0" : "cpu"));
  CHECK(json[0] == '{');
}

TEST_CASE("the typed functions correct arrays, with lists from the report as options") {
  std::vector<double> centres;
  std::string wavelengths = "wavelengths=";
  for (int nm = 860; nm <= 1060; nm += 20) {
    wavelengths += (centres.empty() ? "" : ",") + std::to_string(nm);
    centres.push_back(nm);
  }
  cubekiln::Context& context = test::context();
  Grid<float> atmosphere({4, 11, 100});
  context.make_atmosphere(cubekiln::borrow(centres, {11}), atmosphere,
                          {"sun-zenith=30", "date=2020-06-21", "ground-km=0", "sensor-km=3"});
  const std::string levels = "vapor-levels=" + context.report("vapor_levels");

  Grid<float> radiance({2, 11});
  Grid<float> found({2, 11});
  context.simulate(Grid<float>({2, 11}, 0.3F), atmosphere, {}, radiance, {levels, "vapor=1.5"});
  context.correct(radiance, atmosphere, {}, found, {}, {levels, wavelengths});
  CHECK(std::stod(context.report("vapor_mean")) == doctest::Approx(1.5).epsilon(0.01));
  CHECK(found(1, 4) == doctest::Approx(0.3).epsilon(0.005));
}

TEST_CASE("auto keeps a small job on the CPU, and says why") {
  const Grid<float> reflectance({8, 2, 3});
  test::context().lookup(Grid<float>({8, 2}, 7), Grid<float>({4, 2, 3}, 2), reflectance,
                         {"device=auto"});
  CHECK(test::context().report("device") == "cpu");
  CHECK(test::context().report("device_reason") == "faster at this size");
}

TEST_CASE_FIXTURE(Chunk, "the caller's floating-point flags stay clear") {
  atmosphere.values.assign(atmosphere.values.size(), 0);
  std::feclearexcept(FE_ALL_EXCEPT);
  run({"threads=1"});
  CHECK(std::fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW) == 0);
}

TEST_CASE("threads with a context each") {
  std::vector<Chunk> chunks(3);
  {
    std::vector<std::jthread> threads;
    threads.reserve(chunks.size());
    for (Chunk& chunk : chunks) threads.emplace_back([&chunk] { chunk.run(); });
  }
  CHECK(std::ranges::all_of(chunks, &Chunk::is_complete));
}
