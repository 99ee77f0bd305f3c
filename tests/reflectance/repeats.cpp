// A context keeps what it has worked out, and that must never show.

#include <algorithm>
#include <chrono>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <regex>
#include <thread>

#include "reflectance/reference.hpp"

namespace {

using cubekiln::Arguments;
using cubekiln::Context;
using cubekiln::Options;
using test::Grid;
using test::ToyScene;
using test::ToySky;

Context fresh_context() { return Context({test::on_gpu() ? "device=cuda" : "device=cpu"}); }

struct Call {
  std::string operation;
  Arguments inputs;
  Options options;
};

struct Outcome {
  std::vector<std::uint32_t> bits;
  std::string report;
  std::string error;
};

Outcome outcome_of(Context& context, Call call) {
  const std::string name = call.operation == "simulate" ? "radiance" : "reflectance";
  Outcome outcome;
  try {
    Grid<float> output(
        cubekiln::shape_of(context.output_layout(call.operation, name, call.inputs, call.options)));
    call.inputs.emplace_back(name, output);
    context.run(call.operation, call.inputs, call.options);
    outcome.bits.resize(output.values.size());
    std::memcpy(outcome.bits.data(), output.values.data(), sizeof(float) * output.values.size());
  } catch (const cubekiln::Error& error) {
    outcome.error = error.what();
  }
  static const std::regex usage(R"x("(seconds|host_bytes|device_bytes)":[^,}]*)x");
  outcome.report = std::regex_replace(ckn_last_report(context.get()), usage, "");
  return outcome;
}

Outcome checked_against_fresh(Context& used, const Call& call) {
  Context fresh = fresh_context();
  const Outcome expected = outcome_of(fresh, call);
  Outcome found = outcome_of(used, call);
  CHECK(found.error == expected.error);
  CHECK(found.report == expected.report);
  CHECK((found.bits == expected.bits));
  return found;
}

/// Until then, a context does not trust a file's times, and so keeps nothing of it.
void let_files_settle() { std::this_thread::sleep_for(std::chrono::milliseconds(120)); }

void write_table(const ToySky& sky, const std::string& path) {
  fresh_context().run("save-table", {{"atmosphere", sky.atmosphere},
                                     {"vapor-levels", sky.nodes},
                                     {"wavelengths", sky.wavelengths},
                                     {"table", path}});
}

/// Inputs that are changed where they lie, and calls on them.
struct Session {
  ToySky sky{1500, 20};
  ToyScene scene{sky, test::bil, 30, 3};
  Grid<float> elevation{{30, 3}, 200};
  Grid<double> responses{{sky.bands() + 1, 130}};
  test::ScratchFolder folder;
  std::mt19937 random;

  explicit Session(int seed) : random(seed) {
    for (int row = 0; row < 130; ++row) {
      responses(0, row) = 300 + 10 * row;
      for (int band = 0; band < sky.bands(); ++band)
        responses(band + 1, row) = std::abs(responses(0, row) - sky.wavelengths(band)) < 15 ? 1 : 0;
    }
    write_table(sky, folder / "table.h5");
    let_files_settle();
  }

  bool one_in(unsigned count) { return random() % count == 0; }

  void maybe_add(Options& options, std::initializer_list<const char*> choices) {
    if (one_in(3)) options.emplace_back(choices.begin()[random() % choices.size()]);
  }

  void change_an_array() {
    const auto band = static_cast<int>(random() % sky.bands());
    switch (random() % 6) {
      case 0:
        sky.atmosphere(1 + random() % 3, band, random() % 5) *= 1.01F;
        break;
      case 1:
        sky.nodes(4) += 0.01;
        break;
      case 2:
        sky.wavelengths(band) += 0.03;
        break;
      case 3:
        elevation(random() % 90) += 30;
        break;
      case 4:
        responses(band + 1, 10 + 2 * band) *= 0.9;
        break;
      default:
        scene.radiance(random() % 30, band, random() % 3) *= 1.1F;
    }
  }

  void choose_atmosphere(Call& call) {
    if (call.operation != "lookup" && one_in(3)) {
      call.inputs.emplace_back("atmosphere", sky.atmosphere);
      call.inputs.emplace_back("vapor-levels", sky.nodes);
      maybe_add(call.options, {"terms=1,2,3", "terms=3,2,1"});
    } else if (one_in(2)) {
      call.inputs.emplace_back("table", folder / "table.h5");
    } else {
      call.options.insert(call.options.end(), {"sun-zenith=30", "sensor-km=5", "date=2020-06-01"});
      if (one_in(3)) {
        call.inputs.emplace_back("elevation", elevation);
      } else {
        call.options.emplace_back("ground-km=0.2");
      }
      if (one_in(4)) call.inputs.emplace_back("responses", responses);
      maybe_add(call.options,
                {"sun-zenith=31", "view-zenith=5", "date=2020-01-01", "ozone=320", "co2=400",
                 "aerosol=0.1", "aerosol=auto", "aerosol-type=urban", "sensor-km=6", "fwhm=18"});
    }
  }

  Call any_call() {
    Call call{std::array{"correct", "correct", "lookup", "simulate"}[random() % 4],
              {{"wavelengths", sky.wavelengths}},
              {"layout=bil"}};
    if (call.operation == "simulate") {
      call.inputs.emplace_back("reflectance", scene.ground);
      call.options.emplace_back(one_in(2) ? "vapor=1" : "vapor=2");
    } else {
      call.inputs.emplace_back("radiance", scene.radiance);
      maybe_add(call.options, {"bad-bands=34", "bad-bands=3", "keep-bad-bands", "scale=100"});
    }
    if (call.operation == "correct")
      maybe_add(call.options, {"vapor=1.5", "vapor-method=band-ratio", "fit-window=860,1060"});
    if (call.operation == "lookup")
      maybe_add(call.options, {"levels=7", "level-subset=1,3", "level-subset=2,3"});
    maybe_add(call.options, {"bands=0:49", "bands=1:50", "bands=0:3,10:50", "bands=0:24"});
    if (!one_in(4)) call.options.emplace_back("allow-implausible");
    choose_atmosphere(call);
    return call;
  }
};

}  // namespace

TEST_CASE("in any sequence of calls, each has the bits and the report of a fresh context") {
  for (const int seed : {1, 2}) {
    Session session(seed);
    Context context = fresh_context();
    Call call = session.any_call();
    int results = 0;
    for (int turn = 0; turn < 120; ++turn) {
      if (session.one_in(2)) call = session.any_call();
      if (session.one_in(3)) session.change_an_array();
      INFO("seed ", seed, ", turn ", turn);
      results += checked_against_fresh(context, call).error.empty() ? 1 : 0;
    }
    CHECK(results > 80);
  }
}

TEST_CASE("a change to one value of an atmosphere array is seen, wherever the array lies") {
  ToySky sky;
  const ToyScene scene(sky, test::bil, 40, 1);
  Context context = fresh_context();
  const cubekiln::Array array =
      test::copied_to(test::on_gpu() ? CKN_DEVICE : CKN_HOST, sky.atmosphere);
  Call call{"correct", sky.with({"radiance", scene.radiance}), {"vapor=4"}};
  call.inputs[1] = {"atmosphere", array};
  const Outcome before = checked_against_fresh(context, call);
  sky.atmosphere.values.back() += 0.1F;
  test::context().copy(sky.atmosphere, array);
  CHECK((checked_against_fresh(context, call).bits != before.bits));
}

TEST_CASE("a table that is rewritten at once, with the same size and date, is read again") {
  namespace fs = std::filesystem;
  const test::ScratchFolder folder;
  ToySky sky;
  const ToyScene scene(sky, test::bil, 40, 1);
  write_table(sky, folder / "0.h5");
  for (float& value : sky.atmosphere.values) value *= 1.01F;
  write_table(sky, folder / "1.h5");
  REQUIRE(fs::file_size(folder / "0.h5") == fs::file_size(folder / "1.h5"));

  const std::string table = folder / "table.h5";
  const auto date = fs::last_write_time(folder / "0.h5");
  const Call call{"correct", {{"radiance", scene.radiance}, {"table", table}}, {}};
  Context context = fresh_context();
  std::array<Outcome, 2> outcomes;
  for (int turn = 0; turn < 12; ++turn) {
    const std::ifstream next(folder / (std::to_string(turn % 2) + ".h5"), std::ios::binary);
    std::ofstream(table, std::ios::binary) << next.rdbuf();
    fs::last_write_time(table, date);
    if (turn % 4 == 2) let_files_settle();
    const Outcome found = outcome_of(context, call);
    if (turn < 2) outcomes[turn] = found;
    CHECK((found.bits == outcomes[turn % 2].bits));
  }
  CHECK((outcomes[0].bits != outcomes[1].bits));
}
