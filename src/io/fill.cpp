#include "io/fill.hpp"

#include <limits>

#include "core/tiling.hpp"
#include "io/physical.hpp"

namespace ckn {
namespace {

template <class Real>
void blank_row(const View<Real, 4>& cube, Index level, Index line, FillRule rule, Real mark) {
  constexpr Real missing = std::numeric_limits<Real>::quiet_NaN();
  const Index bands = cube.shape[1];
  for (Index sample = 0; sample < cube.shape[0]; ++sample) {
    const auto value_in = [&](Index band) {
      const Real value = cube(sample, band, level, line);
      return value == mark ? missing : value;
    };
    if (!rule.holds_for(bands, value_in)) continue;
    for (Index band = 0; band < bands; ++band) cube(sample, band, level, line) = missing;
  }
}

void read_spectra(Cpu& cpu, Source& stored, const Box& box, const Array& values, FillRule rule) {
  stored.read(box, values);
  const double mark =
      stored_no_data(stored.layout().type(), stored.metadata().no_data).value_or(NAN);
  dispatch<float, double>(values.type(), [&]<class Real>(Real) {
    const auto cube = values.view<Real>(Axis::sample, Axis::band, Axis::vapor, Axis::line);
    cpu.parallel_for(cube.shape[2] * cube.shape[3], ceil_div(kib, cube.shape[0]), [&](Range rows) {
      for (Index row = rows.begin; row < rows.end; ++row)
        blank_row(cube, row % cube.shape[2], row / cube.shape[2], rule, static_cast<Real>(mark));
    });
  });
}

}  // namespace

std::unique_ptr<Source> without_fill(Cpu& cpu, std::unique_ptr<Source> cube, FillRule rule) {
  const DType type = fits_a_float(cube->layout().type()) ? DType::float32 : DType::float64;
  const Layout layout = cube->layout().with_type(type);
  const auto read = [&cpu, layout, rule](Source& stored, const Box& box, const Array& into) {
    const Box spectra = layout.clip(box.with(Axis::band, Box::everything));
    if (spectra == box) {
      read_spectra(cpu, stored, box, into, rule);
      return;
    }
    const Tiling pieces = Tiling::of_spectra(layout, spectra, 4 * mib);
    const Buffer scratch = cpu.allocate(layout.part(pieces.tile(0)).bytes());
    for (Index number = 0; number < pieces.count(); ++number) {
      const Box piece = pieces.tile(number);
      const Array values = scratch.as_array(layout.part(piece));
      read_spectra(cpu, stored, piece, values, rule);
      const Box wanted = piece.with(Axis::band, box[Axis::band]);
      cpu.copy(values.slice(wanted.relative_to(piece)), into.slice(wanted.relative_to(box)));
    }
  };
  return derived_source(cpu, std::move(cube), layout, read);
}

}  // namespace ckn
