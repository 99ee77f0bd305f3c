#include "gdal_io/tables/model_grid.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "atmosphere/model/scene.hpp"
#include "core/error.hpp"
#include "core/text.hpp"

namespace ckn::gdal_io {
namespace {

bool is_vapor(const std::string& axis) { return lowercase(axis) == "h2ostr"; }

/// In lower case. ISOFIT also names a thickness after its aerosol model, as in AERFRAC_2.
std::string aerosol_axis(const ModelGrid& grid) {
  std::vector<std::string> fractions;
  for (const std::string& axis : grid.axes) {
    if (lowercase(axis) == "aot550") return "aot550";
    if (lowercase(axis).starts_with("aerfrac_")) fractions.push_back(lowercase(axis));
  }
  return fractions.size() == 1 ? fractions.front() : "aot550";
}

std::vector<double> nodes_of(const ModelGrid& grid, std::size_t axis, const std::string& path) {
  std::set<double> nodes;
  for (const ModelGrid::Run& run : grid.runs) {
    if (!std::isfinite(run.point[axis])) {
      fail(Status::bad_data, "{}: axis {} has a node that is not a number", path, grid.axes[axis]);
    }
    nodes.insert(run.point[axis]);
  }
  return {nodes.begin(), nodes.end()};
}

void require_complete(const ModelGrid& grid, const std::vector<std::vector<double>>& nodes,
                      const std::string& path) {
  std::set<std::vector<double>> points;
  for (const ModelGrid::Run& run : grid.runs) {
    if (!points.insert(run.point).second) {
      fail(Status::bad_data, "{}: two runs are for the same grid point", path);
    }
  }
  // A hole, if there is one, is among the first runs.size() + 1 points.
  for (std::size_t number = 0; number <= grid.runs.size(); ++number) {
    std::vector<double> point;
    std::vector<std::string> names;
    std::size_t rest = number;
    for (std::size_t axis = 0; axis < nodes.size(); rest /= nodes[axis++].size()) {
      point.push_back(nodes[axis][rest % nodes[axis].size()]);
      names.push_back(fmt::format("{} {}", grid.axes[axis], point.back()));
    }
    if (!points.contains(point)) {
      fail(Status::bad_data, "{}: the grid has no run for {}", path, joined(names, ", "));
    }
  }
}

void require_finished(const ModelGrid& grid, const ModelGrid::Run& run, const std::string& path) {
  if (std::ranges::any_of(run.gain, [](float gain) { return gain > 0; })) return;
  fail(Status::bad_data, "{}: the run for {} = {} has no gain in any band; it may be unfinished",
       path, joined(grid.axes, ", "), text_of(run.point, ", "));
}

double coordinate_on(const std::string& axis, const std::vector<double>& nodes,
                     const std::string& path, const TableCoordinates& coordinates, Report& report) {
  for (const auto& [name, value] : coordinates.values) {
    if (lowercase(name) != lowercase(axis)) continue;
    if (value >= nodes.front() && value <= nodes.back()) return value;
    fail(Status::bad_data, "option table-at: got {}={}, expected {:g} to {:g}", name, value,
         nodes.front(), nodes.back());
  }
  const double middle = (nodes.front() + nodes.back()) / 2;
  if (nodes.size() > 1) {
    report.warn(fmt::format(
        "{} also varies with {} ({:g} to {:g}); using {:g}. Choose with --table-at {}=VALUE", path,
        axis, nodes.front(), nodes.back(), middle, axis));
  }
  return middle;
}

Index position_of(double node, const std::vector<double>& nodes) {
  return std::ranges::find(nodes, node) - nodes.begin();
}

/// The hat function of one node.
double weight_of(double node, const std::vector<double>& nodes, double coordinate) {
  if (coordinate == node) return 1;
  const double neighbour = nodes[position_of(node, nodes) + (coordinate > node ? 1 : -1)];
  return std::max(0.0, 1 - (coordinate - node) / (neighbour - node));
}

void record_sun(const ModelGrid& grid, const std::vector<double>& weights, Table& table) {
  double sum = 0;
  for (std::size_t run = 0; run < weights.size(); ++run)
    sum += weights[run] * grid.runs[run].sun_cosine;
  const double cosine = sum / std::reduce(weights.begin(), weights.end());
  if (std::isnan(cosine) || cosine <= 0 || cosine >= 1.1) return;
  table.provenance.emplace_back(
      grid.is_sun_estimated ? "estimated_sun_zenith_deg" : "sun_zenith_deg",
      fmt::format("{:.2f}", std::acos(std::min(cosine, 1.0)) / model::degree));
}

}  // namespace

Table table_from_grid(const ModelGrid& grid, const std::string& path,
                      const TableCoordinates& coordinates, Report& report) {
  const auto is_aerosol = [name = aerosol_axis(grid)](const std::string& axis) {
    return lowercase(axis) == name;
  };
  if (std::ranges::count_if(grid.axes, is_vapor) != 1 ||
      std::ranges::count_if(grid.axes, is_aerosol) > 1) {
    fail(Status::bad_data, "{}: got the axes [{}], expected one water vapor axis named H2OSTR",
         path, joined(grid.axes, ", "));
  }
  for (const auto& coordinate : coordinates.values) {
    const auto is_named = [&](const std::string& axis) {
      return lowercase(axis) == lowercase(coordinate.first) && !is_vapor(axis) && !is_aerosol(axis);
    };
    if (std::ranges::none_of(grid.axes, is_named)) {
      fail(Status::bad_data,
           "option table-at: got {}, expected an axis besides aerosol and vapor among [{}]",
           coordinate.first, joined(grid.axes, ", "));
    }
  }
  std::vector<std::vector<double>> nodes;
  nodes.reserve(grid.axes.size());
  for (std::size_t axis = 0; axis < grid.axes.size(); ++axis)
    nodes.push_back(nodes_of(grid, axis, path));
  require_complete(grid, nodes, path);

  Table table{.wavelengths_nm = grid.wavelengths_nm, .fwhm_nm = grid.fwhm_nm};
  std::vector<double> weights(grid.runs.size(), 1);
  std::vector<Index> vapor_node(grid.runs.size());
  std::vector<Index> aerosol_node(grid.runs.size());
  for (std::size_t axis = 0; axis < grid.axes.size(); ++axis) {
    const std::string& name = grid.axes[axis];
    if (is_vapor(name) || is_aerosol(name)) {
      (is_vapor(name) ? table.vapor : table.aerosol) = nodes[axis];
      std::ranges::transform(
          grid.runs, (is_vapor(name) ? vapor_node : aerosol_node).begin(),
          [&](const ModelGrid::Run& run) { return position_of(run.point[axis], nodes[axis]); });
      continue;
    }
    const double coordinate = coordinate_on(name, nodes[axis], path, coordinates, report);
    table.provenance.emplace_back("at_" + lowercase(name), fmt::format("{}", coordinate));
    for (std::size_t run = 0; run < grid.runs.size(); ++run) {
      weights[run] *= weight_of(grid.runs[run].point[axis], nodes[axis], coordinate);
    }
  }

  record_sun(grid, weights, table);
  for (auto* term : {&table.path_radiance, &table.gain, &table.spherical_albedo})
    term->resize(table.size());
  for (std::size_t number = 0; number < grid.runs.size(); ++number) {
    const ModelGrid::Run& run = grid.runs[number];
    const auto weight = static_cast<float>(weights[number]);
    if (weight > 0) require_finished(grid, run, path);
    for (Index band = 0; band < table.bands() && weight > 0; ++band) {
      const Index at = table.at(band, vapor_node[number], aerosol_node[number]);
      table.path_radiance[at] += weight * run.path_radiance[band];
      table.gain[at] += weight * run.gain[band];
      table.spherical_albedo[at] += weight * run.spherical_albedo[band];
    }
  }
  return table;
}

}  // namespace ckn::gdal_io
