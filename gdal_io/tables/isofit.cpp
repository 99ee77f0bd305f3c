#include "gdal_io/tables/isofit.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "atmosphere/model/scene.hpp"
#include "core/error.hpp"
#include "core/text.hpp"

namespace ckn::gdal_io {
namespace {

std::vector<double> term_of(const SmallHdf5File& file, const std::string& name,
                            const std::vector<std::string>& axes, const std::vector<Index>& shape) {
  SmallHdf5File::Numbers term = file.numbers(name);
  if (term.shape != shape || file.dimensions(name) != axes) {
    fail(Status::bad_data, "{}: {} does not have the axes of rhoatm", file.path(), name);
  }
  return std::move(term.values);
}

bool has_light(const SmallHdf5File& file, const std::string& name) {
  return file.has(name) &&
         std::ranges::any_of(file.numbers(name).values, [](double value) { return value > 0; });
}

/// Unless ISOFIT is asked for the parts, it keeps the whole two-way transmittance in one of them.
bool has_one_part(const SmallHdf5File& file) {
  return file.attribute("/", "RT_mode") == "transm" && has_light(file, "transm_down_dif") &&
         !has_light(file, "transm_down_dir") && !has_light(file, "transm_up_dif");
}

/// The sum of the four couplings of direct and diffuse light. The product of the one-way
/// transmittances would be too small in absorption bands.
std::vector<double> gain_of(const SmallHdf5File& file, const std::vector<std::string>& axes,
                            const std::vector<Index>& shape) {
  std::vector<double> gain;
  for (const std::string name : {"dir-dir", "dir-dif", "dif-dir", "dif-dif"}) {
    if (!file.has(name)) break;
    const std::vector<double> part = term_of(file, name, axes, shape);
    gain.resize(part.size());
    std::ranges::transform(gain, part, gain.begin(), std::plus{});
    if (name == "dif-dif" && std::ranges::any_of(gain, [](double sum) { return sum > 0; }))
      return gain;
  }
  if (has_one_part(file)) return term_of(file, "transm_down_dif", axes, shape);
  fail(Status::bad_data,
       "{}: it lacks the coupled terms dir-dir, dir-dif, dif-dir and dif-dif, which give the gain",
       file.path());
}

/// What turns the stored terms into radiance under a sun at the zenith; empty if they are radiance.
std::vector<double> radiance_factors(const SmallHdf5File& file, std::size_t bands) {
  const std::string mode = file.attribute("/", "RT_mode");
  if (mode == "rdn") return {};
  if (mode != "transm") {
    fail(Status::bad_data, "{}: got RT_mode '{}', expected rdn or transm", file.path(), mode);
  }
  std::vector<double> factors = file.numbers("solar_irr").values;
  if (factors.size() != bands)
    fail(Status::bad_data, "{}: solar_irr does not match wl", file.path());
  for (double& factor : factors) factor /= std::numbers::pi;
  return factors;
}

/// The file has one cosine, which does not hold along an axis of the sun's zenith angle.
double sun_cosine_at(const ModelGrid& grid, const std::vector<double>& point, double stated) {
  for (std::size_t axis = 0; axis < grid.axes.size(); ++axis) {
    const std::string name = lowercase(grid.axes[axis]);
    if (name == "solar_zenith" || name == "solzen") return std::cos(point[axis] * model::degree);
  }
  return stated;
}

}  // namespace

ModelGrid read_isofit_table(const SmallHdf5File& file) {
  ModelGrid grid{.wavelengths_nm = file.numbers("wl").values};
  if (file.has("fwhm")) grid.fwhm_nm = file.numbers("fwhm").values;
  if (!std::ranges::all_of(grid.fwhm_nm, [](double width) { return width > 0; }))
    grid.fwhm_nm.clear();

  const std::vector<std::string> axes = file.dimensions("rhoatm");
  if (axes.empty() || axes[0] != "wl" || std::ranges::count(axes, "") > 0) {
    fail(Status::bad_data, "{}: rhoatm must have wl as its first axis, and coordinates on each",
         file.path());
  }
  grid.axes.assign(axes.begin() + 1, axes.end());
  std::vector<std::vector<double>> nodes;
  std::vector<Index> shape{std::ssize(grid.wavelengths_nm)};
  for (const std::string& axis : grid.axes) {
    shape.push_back(std::ssize(nodes.emplace_back(file.numbers(axis).values)));
  }
  const std::vector<double> path = term_of(file, "rhoatm", axes, shape);
  const std::vector<double> gain = gain_of(file, axes, shape);
  const std::vector<double> albedo = term_of(file, "sphalb", axes, shape);
  const std::vector<double> factors = radiance_factors(file, grid.wavelengths_nm.size());

  const bool has_sun = file.has("coszen") || !factors.empty();
  const double cosine = has_sun ? file.numbers("coszen").values.front() : NAN;
  grid.runs.resize(path.size() / grid.wavelengths_nm.size());
  for (std::size_t number = 0; number < grid.runs.size(); ++number) {
    ModelGrid::Run& run = grid.runs[number];
    run.point.resize(nodes.size());
    for (std::size_t axis = nodes.size(), rest = number; axis-- > 0; rest /= nodes[axis].size()) {
      run.point[axis] = nodes[axis][rest % nodes[axis].size()];
    }
    run.sun_cosine = sun_cosine_at(grid, run.point, cosine);
    for (std::size_t band = 0; band < grid.wavelengths_nm.size(); ++band) {
      const double factor = factors.empty() ? 1 : factors[band] * run.sun_cosine;
      const std::size_t at = band * grid.runs.size() + number;
      run.path_radiance.push_back(static_cast<float>(path[at] * factor));
      run.gain.push_back(static_cast<float>(gain[at] * factor));
      run.spherical_albedo.push_back(static_cast<float>(albedo[at]));
    }
  }
  return grid;
}

}  // namespace ckn::gdal_io
