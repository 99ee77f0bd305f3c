// Runs a suite on one back end:  test_<suite> [--back-end=cpu|avx2|baseline|cuda]
// [--only-data | --without-data] [doctest's options]

#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>
#include <hwy/targets.h>

#include <cstdlib>
#include <iostream>
#include <span>
#include <string_view>

#include "support/harness.hpp"

namespace {

constexpr int exit_skipped = 77;

std::string back_end = "cpu";

const char* environment(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets it
  return value != nullptr && *value != '\0' ? value : nullptr;
}

int skip(const std::string& reason) {
  std::cout << "SKIPPED: " << reason << '\n';
  return exit_skipped;
}

int run(std::span<char*> words) {
  doctest::Context suite(static_cast<int>(words.size()), words.data());
  const bool has_data = environment("CUBEKILN_TEST_DATA") != nullptr;
  for (const std::string_view word : words) {
    if (word.starts_with("--back-end=")) back_end = word.substr(word.find('=') + 1);
    if (word == "--without-data") suite.addFilter("source-file-exclude", "*published_data*");
    if (word == "--only-data") suite.addFilter("source-file", "*published_data*");
    if (word == "--only-data" && !has_data) return skip("CUBEKILN_TEST_DATA is not set");
  }
  if (!has_data) suite.addFilter("source-file-exclude", "*published_data*");

  // Highway's better targets have the lower bits. Its DisableTargets would not last: in 1.0, each
  // call of SupportedTargets goes back to the best.
  const auto limit_to = [](std::int64_t best) {
    hwy::SetSupportedTargetsForTest((hwy::SupportedTargets() | HWY_STATIC_TARGET) & ~(best - 1));
  };
  if (back_end == "avx2") limit_to(HWY_AVX2);
  if (back_end == "baseline") limit_to(HWY_STATIC_TARGET);
  if (test::on_gpu()) {
    cubekiln::Context probe;
    probe.run("devices", {});
    if (probe.report("gpu_count") == "0") {
      skip("no GPU: " + probe.report("why_no_gpu"));
      return environment("CUBEKILN_REQUIRE_GPU") != nullptr ? EXIT_FAILURE : exit_skipped;
    }
  }
  return suite.run();
}

}  // namespace

bool test::on_gpu() { return back_end == "cuda"; }

std::string test::published_data(const std::string& relative_path) {
  return std::string(environment("CUBEKILN_TEST_DATA")) + "/" + relative_path;
}

int main(int argc, char** argv) {
  try {
    return run({argv, static_cast<std::size_t>(argc)});
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return EXIT_FAILURE;
  }
}
