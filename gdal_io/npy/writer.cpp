#include <bit>

#include "gdal_io/formats.hpp"
#include "gdal_io/npy/npy.hpp"
#include "gdal_io/support/axes.hpp"
#include "gdal_io/support/raw_sink.hpp"

namespace ckn::gdal_io {
namespace {

std::string header_for(const Layout& layout) {
  std::string shape;
  for (int at = layout.rank() - 1; at >= 0; --at) shape += fmt::format("{}, ", layout[at].extent);
  std::string text = fmt::format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': ({}), }}",
                                 std::endian::native == std::endian::big ? '>' : '<',
                                 name_of(layout.type()).front(), size_of(layout.type()), shape);
  constexpr Index preamble = 10;
  constexpr Index alignment = 64;
  text.resize(round_up(preamble + std::ssize(text) + 1, alignment) - preamble, ' ');
  text.back() = '\n';
  const std::string version_and_length{1, 0, static_cast<char>(text.size() & 0xFF),
                                       static_cast<char>(text.size() >> 8)};
  return std::string(npy_signature) + version_and_length + text;
}

}  // namespace

std::unique_ptr<Sink> create_npy(const FileOutput& output, Cpu& cpu, const Origin& origin) {
  warn_of_lost_scaling(output, origin);
  const Layout layout = array_order(output);
  const std::string header = header_for(layout);
  const RawLayout raw = RawLayout::dense(layout, std::ssize(header));
  auto file = std::make_unique<StagedFile>(output.destination);
  file->reserve(raw.end());
  file->append(header);
  return std::make_unique<RawSink>(cpu, std::move(file), raw);
}

}  // namespace ckn::gdal_io
