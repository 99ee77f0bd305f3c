// cubekiln's own table format (docs/tables.md), and the way to the importers.

#include "gdal_io/tables/tables.hpp"

#include <array>
#include <filesystem>

#include "atmosphere/capped_vapor.hpp"
#include "atmosphere/radiance_units.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "gdal_io/tables/isofit.hpp"
#include "gdal_io/tables/modtran.hpp"

namespace ckn::gdal_io {
namespace {

constexpr const char* format_name = "cubekiln-table";
constexpr int format_version = 1;

struct AxisEntry {
  const char* name;
  std::vector<double> Table::* values;
  const char* units;
  bool is_required;
};

struct TermEntry {
  const char* name;
  std::vector<float> Table::* values;
  bool is_radiance;
};

constexpr std::array<AxisEntry, 4> axis_entries{{{"wavelength", &Table::wavelengths_nm, "nm", true},
                                                 {"fwhm", &Table::fwhm_nm, "nm", false},
                                                 {"aerosol", &Table::aerosol, "1", false},
                                                 {"vapor", &Table::vapor, "g/cm2", true}}};

constexpr std::array<TermEntry, 3> term_entries{
    {{"path_radiance", &Table::path_radiance, true},
     {"gain", &Table::gain, true},
     {"spherical_albedo", &Table::spherical_albedo, false}}};

void read_term(const SmallHdf5File& file, const TermEntry& term, Table& table) {
  const SmallHdf5File::Numbers stored = file.numbers(term.name);
  if (stored.shape != std::vector{table.aerosol_nodes(), table.vapor_nodes(), table.bands()}) {
    fail(Status::bad_data, "{}: {} does not have the shape [aerosol, vapor, band] = [{}, {}, {}]",
         file.path(), term.name, table.aerosol_nodes(), table.vapor_nodes(), table.bands());
  }
  const std::string units = file.attribute(term.name, "units");
  const std::optional<double> factor = term.is_radiance ? radiance_unit_factor(units) : 1;
  if (!factor) {
    fail(Status::bad_data, "{}: {} has the units '{}', expected such as {}", file.path(), term.name,
         units, table_radiance_units);
  }
  for (const double value : stored.values)
    (table.*term.values).push_back(static_cast<float>(value * *factor));
}

Table read_own_format(const SmallHdf5File& file) {
  const std::string version = file.attribute("/", "format_version");
  if (parse_integer(version) != format_version) {
    fail(Status::bad_data,
         "{}: got table format version '{}', expected {}; a newer cubekiln may read it",
         file.path(), version, format_version);
  }
  Table table{.provenance = file.attributes("provenance")};
  for (const AxisEntry& axis : axis_entries) {
    if (!axis.is_required && !file.has(axis.name)) continue;
    table.*axis.values = file.numbers(axis.name).values;
    if (const std::string units = file.attribute(axis.name, "units");
        !units.empty() && units != axis.units) {
      fail(Status::bad_data, "{}: {} has the units '{}', expected {}", file.path(), axis.name,
           units, axis.units);
    }
  }
  for (const TermEntry& term : term_entries) read_term(file, term, table);
  return table;
}

Table read_any(const std::string& path, const TableCoordinates& coordinates, Report& report) {
  const auto imported = [&](const ModelGrid& grid, const std::string& model) {
    Table table = table_from_grid(grid, path, coordinates, report);
    table.provenance.insert(table.provenance.begin(), {{"model", model}, {"source", path}});
    return table;
  };
  if (!std::filesystem::exists(path)) fail(Status::file_error, "{}: there is no such table", path);
  if (std::filesystem::is_directory(path)) return imported(read_modtran_folder(path), "MODTRAN");
  if (lowercase(path).ends_with(".chn")) {
    fail(Status::bad_data, "{}: got one channel file, expected the folder that holds them all",
         path);
  }
  const SmallHdf5File file(path);
  if (file.has("rhoatm")) {
    return imported(read_isofit_table(file), "ISOFIT " + file.attribute("/", "ISOFIT version"));
  }
  if (file.attribute("/", "format") != format_name) {
    fail(Status::bad_data,
         "{}: expected a cubekiln table, an ISOFIT lut.nc or a folder of MODTRAN .chn files", path);
  }
  if (!coordinates.values.empty()) {
    fail(Status::bad_data, "option table-at: {} has no axes besides aerosol and vapor", path);
  }
  return read_own_format(file);
}

}  // namespace

Table read_table(const std::string& path, const TableCoordinates& coordinates, Report& report) {
  Table table = read_any(path, coordinates, report);
  table.validate(path);
  const std::string model = table.recorded("model");
  const bool may_be_capped = model == "MODTRAN" || model.starts_with("ISOFIT");
  const std::optional<VaporCap> cap = may_be_capped ? find_vapor_cap(table) : std::nullopt;
  if (!cap) return table;
  Table placed = with_cap_placed(table, *cap);
  report.warn(fmt::format(
      "{}: MODTRAN capped its vapor at about {:g} g/cm2, so the table ends at {:g} and not at {:g}",
      path, cap->vapor, placed.vapor.back(), table.vapor.back()));
  return placed;
}

void write_table(const Table& table, PendingFile& file) {
  SmallHdf5File made;
  made.set_attribute("/", "format", format_name);
  made.set_attribute("/", "format_version", format_version);
  made.set_attribute("/", "cubekiln_version", CKN_VERSION);
  for (const AxisEntry& axis : axis_entries) {
    if ((table.*axis.values).empty()) continue;
    made.add_dataset(axis.name, table.*axis.values);
    made.set_attribute(axis.name, "units", axis.units);
  }
  const std::vector<hsize_t> shape{static_cast<hsize_t>(table.aerosol_nodes()), table.vapor.size(),
                                   table.wavelengths_nm.size()};
  for (const TermEntry& term : term_entries) {
    made.add_dataset(term.name, table.*term.values, shape);
    made.set_attribute(term.name, "units", term.is_radiance ? table_radiance_units : "1");
  }
  made.add_group("provenance");
  for (const auto& [key, text] : table.provenance) made.set_attribute("provenance", key, text);
  file.append(made.image());
}

}  // namespace ckn::gdal_io
