// Seeded properties of sources and sinks: any box, in any order, of any type.

#include <algorithm>
#include <atomic>
#include <numeric>
#include <random>

#include "core/tiling.hpp"
#include "gdal_io/formats.hpp"
#include "gdal_io/support/block_cache.hpp"
#include "gdal_io/support/libraries.hpp"
#include "support/harness.hpp"

using namespace ckn;
using namespace ckn::gdal_io;

namespace {

Index below(std::mt19937& random, Index end) { return static_cast<Index>(random() % end); }

Tiling random_tiling(std::mt19937& random, const Layout& layout) {
  std::vector<Tiling::Cut> cuts;
  for (const auto& [axis, extent] : layout.dimensions()) {
    cuts.push_back({axis, 1 + below(random, extent)});
  }
  std::ranges::shuffle(cuts, random);
  return {layout.clip({}), cuts};
}

std::vector<double> random_values(std::mt19937& random, Index count) {
  std::vector<double> values(count);
  for (double& value : values) value = static_cast<double>(below(random, 256));
  return values;
}

Array as_array(std::vector<double>& values, const Layout& layout) {
  return Array::dense(values.data(), layout.with_type(DType::float64));
}

std::vector<double> read_in_tiles(Source& source, const Layout& layout, const Tiling& tiles) {
  std::vector<double> values(layout.count(), -1);
  for (Index at = 0; at < tiles.count(); ++at) {
    source.read(tiles.tile(at), as_array(values, layout).slice(tiles.tile(at)));
  }
  return values;
}

/// Writes boxes in a random order and reads others back.
void check_round_trip(std::mt19937& random, const std::string& name, Form form,
                      const Layout& layout) {
  INFO(name, " of ", layout.text());
  static Cpu cpu;
  const LibraryScope scope;
  const test::ScratchFolder folder;
  Report report;
  std::vector<double> values = random_values(random, layout.count());
  const auto sink = create_sink(
      {.destination = {folder / name}, .name = "values", .form = form, .layout = layout}, cpu,
      report);
  const Tiling tiles = random_tiling(random, layout);
  std::vector<Index> order(tiles.count());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, random);
  for (const Index at : order) {
    sink->write(tiles.tile(at), as_array(values, layout).slice(tiles.tile(at)));
  }
  sink->describe({});
  Commit commit;
  sink->finish(commit);
  CHECK_FALSE(std::ranges::binary_search(folder.names(), name));
  commit.run();

  FileInput input{.path = folder / name, .form = form};
  for (const Dimension& dimension : layout.dimensions()) input.axes.push_back(dimension.axis);
  const auto source = open_source(input, cpu, report);
  REQUIRE(source->layout().clip({}) == layout.clip({}));
  if (!name.ends_with(".csv")) CHECK(source->layout().type() == layout.type());
  CHECK(read_in_tiles(*source, layout, random_tiling(random, layout)) == values);
}

Layout random_layout(std::mt19937& random, DType type, const std::vector<Axis>& axes) {
  Layout layout(type, {});
  for (const Axis axis : axes) layout.append({axis, 1 + below(random, 9)});
  return layout;
}

/// Counts how many values are taken from it.
class CountingSource final : public Source {
 public:
  CountingSource(Cpu& cpu, const Array& values, Index& taken)
      : Source(cpu, values.layout, {}), values_(values), taken_(taken) {}

 private:
  void read_dense(const Box& box, const Array& into) override {
    cpu().copy(values_.slice(box), into);
    taken_ += into.layout.count();
  }

  Array values_;
  Index& taken_;
};

}  // namespace

TEST_CASE("what is written in any boxes is read back in any others") {
  std::mt19937 random(3);
  std::vector axes{Axis::x, Axis::y, Axis::z};
  for (const int code : {1, 2, 3, 4, 5, 12, 13, 14, 15}) {
    const auto type = static_cast<DType>(code);
    for (const std::string name : {"a.img", "a.tif", "a.h5", "a.npy"}) {
      if (name == "a.tif" && gdal_type_of(type) == GDT_Unknown) continue;
      std::ranges::shuffle(axes, random);
      check_round_trip(random, name, Form::cube, random_layout(random, type, axes));
      check_round_trip(random, name, Form::image, random_layout(random, type, axes));
      check_round_trip(random, name, Form::image, random_layout(random, type, {Axis::x, Axis::y}));
      check_round_trip(random, name, Form::plain,
                       random_layout(random, type, {Axis::u, Axis::v, Axis::w}));
      check_round_trip(random, name, Form::plain, random_layout(random, type, {Axis::item}));
    }
    check_round_trip(random, "a.csv", Form::plain, random_layout(random, type, {Axis::u, Axis::y}));
    for (const char* name : {"a.h5", "a.npy"}) {
      check_round_trip(random, name, Form::cube,
                       random_layout(random, type, {Axis::x, Axis::z, Axis::vapor, Axis::y}));
    }
  }
}

TEST_CASE("a dropped output leaves nothing") {
  Cpu cpu;
  Report report;
  const LibraryScope scope;
  const test::ScratchFolder folder;
  const Layout layout(DType::float32, {{Axis::x, 3}, {Axis::y, 2}});
  for (const char* name : {"a.img", "a.tif", "a.h5", "a.npy"}) {
    Commit never_run;
    create_sink({.destination = {folder / name}, .name = "a", .layout = layout}, cpu, report)
        ->finish(never_run);
  }
  CHECK(folder.names().empty());
}

TEST_CASE("slabs of lines decode each block once, whatever the cache holds") {
  std::mt19937 random(4);
  Cpu cpu;
  for (int round = 0; round < 200; ++round) {
    std::vector axes{Axis::x, Axis::y, Axis::z};
    std::ranges::shuffle(axes, random);
    Layout layout(DType::float64, {});
    for (const Axis axis : axes) layout.append({axis, 1 + below(random, 30)});
    std::vector<double> values = random_values(random, layout.count());
    Index taken = 0;
    const auto cached = with_block_cache(
        cpu, std::make_unique<CountingSource>(cpu, as_array(values, layout), taken),
        random_layout(random, layout.type(), axes), Index{1} << below(random, 22));
    const Tiling slabs(layout.clip({}),
                       {{Axis::line, 1 + below(random, 12)}, {Axis::x, 10 + below(random, 40)}});
    CHECK(read_in_tiles(*cached, layout, slabs) == values);
    CHECK(taken == layout.count());
  }
}

namespace {

/// A cache over random values in random blocks, whose decoder fails on one box in `failing`.
struct Decoded {
  Decoded(std::mt19937& random, Index cache_bytes, Index failing) {
    std::vector axes{Axis::x, Axis::y, Axis::z};
    std::ranges::shuffle(axes, random);
    for (const Axis axis : axes) layout.append({axis, 1 + below(random, 60)});
    values = random_values(random, layout.count());
    const Array all = as_array(values, layout);
    const auto decode = [this, all, failing](const Box& box, const BoxAction& take) {
      const Tiling lines(box, {{Axis::line, 3}});
      for (Index at = 0; at < lines.count(); ++at) take(lines.tile(at), all.slice(lines.tile(at)));
      if (++calls % failing == 0) fail(Status::bad_data, "left to the source");
      decoded += layout.part(box).count();
    };
    cache = with_block_cache(cpu, std::make_unique<CountingSource>(cpu, all, taken),
                             random_layout(random, layout.type(), axes), cache_bytes, {decode});
  }

  Cpu cpu;
  Layout layout{DType::float64, {}};
  std::vector<double> values;
  Index taken = 0;
  std::atomic<Index> calls = 0;
  std::atomic<Index> decoded = 0;
  std::unique_ptr<Source> cache;
};

}  // namespace

TEST_CASE("threads that read ahead decode each block once, going down or up") {
  std::mt19937 random(5);
  for (int round = 0; round < 60; ++round) {
    Decoded scene(random, Index{1} << below(random, 22), 1 + below(random, 9));
    const Tiling slabs(scene.layout.clip({}), {{Axis::line, 1 + below(random, 12)}});
    std::vector<double> found(scene.values.size(), -1);
    for (Index at = 0; at < slabs.count(); ++at) {
      const Box slab = slabs.tile(round % 2 == 0 ? at : slabs.count() - 1 - at);
      scene.cache->read(slab, as_array(found, scene.layout).slice(slab));
    }
    CHECK(found == scene.values);
    CHECK(scene.decoded + scene.taken == scene.layout.count());
  }
}

TEST_CASE("a cache gives the right values for boxes in any order") {
  std::mt19937 random(6);
  for (int round = 0; round < 60; ++round) {
    Decoded scene(random, Index{1} << below(random, 22), 1 + below(random, 9));
    std::vector<Tiling::Cut> cuts;
    for (const auto& [axis, extent] : scene.layout.dimensions())
      cuts.push_back({axis, 1 + extent / 8 + below(random, extent)});
    const Tiling boxes(scene.layout.clip({}), cuts);
    std::vector<Index> order(boxes.count());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::shuffle(order, random);
    std::vector<double> found(scene.values.size(), -1);
    for (const Index at : order)
      scene.cache->read(boxes.tile(at), as_array(found, scene.layout).slice(boxes.tile(at)));
    CHECK(found == scene.values);
  }
}

TEST_CASE("blocks that a sample has decoded are kept for the full read, even past the memory") {
  Cpu cpu;
  const Layout layout(DType::float64, {{Axis::z, 32}, {Axis::x, 128}, {Axis::y, 512}});
  std::mt19937 random(7);
  std::vector<double> values = random_values(random, layout.count());
  Index taken = 0;
  const auto cached =
      with_block_cache(cpu, std::make_unique<CountingSource>(cpu, as_array(values, layout), taken),
                       layout.with_extent(Axis::y, 40), layout.bytes() / 2);
  std::vector<double> line(layout.count() / 512);
  for (const Index step : {4, 16}) {
    for (Index y = step / 2; y < 512; y += step) {
      cached->read(Box().with(Axis::y, {y, y + 1}), as_array(line, layout.with_extent(Axis::y, 1)));
    }
  }
  CHECK(read_in_tiles(*cached, layout, {layout.clip({}), {{Axis::y, 25}}}) == values);
  CHECK(taken == layout.count());
}
