#include "gdal_io/support/tile_store.hpp"

#include <cstdlib>
#include <filesystem>

#include "support/harness.hpp"

using namespace ckn;
using namespace ckn::gdal_io;

TEST_CASE("a scratch folder that is itself memory gives no room to spare") {
  const std::string in_memory = "/dev/shm";
  if (!std::filesystem::is_directory(in_memory)) return;
  REQUIRE(File::scratch(in_memory).is_in_memory());
  const std::string former = std::filesystem::temp_directory_path();
  setenv("TMPDIR", in_memory.c_str(), 1);  // NOLINT(concurrency-mt-unsafe)
  Cpu cpu;
  TileStore store(cpu, Layout(DType::uint8, {{Axis::x, mib}, {Axis::y, 64}}), mib, 8 * mib);
  CHECK(store.has_room_for(8));
  CHECK_FALSE(store.has_room_for(9));
  setenv("TMPDIR", former.c_str(), 1);  // NOLINT(concurrency-mt-unsafe)
}
