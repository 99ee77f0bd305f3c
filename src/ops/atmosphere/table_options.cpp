#include "ops/atmosphere/table_options.hpp"

#include <algorithm>
#include <filesystem>

#include "atmosphere/imported_lut.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "engine/keyed_input.hpp"
#include "io/modtran_folder.hpp"
#include "platform/file_version.hpp"

namespace ckn {

Operand TableFile::operand(Presence presence) {
  return {.name = "table",
          .form = Form::path,
          .presence = presence,
          .help = "A cubekiln table, a folder of MODTRAN .chn files, or an ISOFIT lut.nc."};
}

void TableFile::declare(OptionTable& options) {
  options.add("table-at", coordinates_,
              "Where to stand on an imported table's other axes, such as observer_zenith=8. By "
              "default import-table keeps them, and other commands stand in the middle.");
}

Lut TableFile::read_whole(Request& request) const {
  NamedCoordinates coordinates;
  for (const std::string_view item : split(coordinates_, ',')) {
    const std::vector<std::string_view> sides = split(item, '=');
    const std::optional<double> value = sides.size() == 2 ? parse_number(sides[1]) : std::nullopt;
    if (!value) fail(Status::bad_usage, "option table-at: got '{}', expected NAME=NUMBER", item);
    coordinates.emplace_back(sides[0], *value);
  }
  return at_coordinates(request.files().read_table(request.path("table")), coordinates);
}

Lut TableFile::read(Request& request) const {
  return on_vapor_and_aod(read_whole(request), request.path("table"), request.report());
}

Key TableFile::key(const Request& request) const {
  Key key(coordinates_);
  const auto add_file = [&key](const std::string& path) {
    const std::optional<FileVersion> version = settled_version_of(path);
    key.add(path, version);
    if (!version) key.spoil();
  };
  const std::string& path = request.path("table");
  if (std::error_code ignored; std::filesystem::is_directory(path, ignored)) {
    key.add(path);
    std::ranges::for_each(channel_files_in(path), add_file);
  } else {
    add_file(path);
  }
  return key;
}

Operand AtmosphereArray::operand(Presence presence) {
  return {.name = "atmosphere",
          .presence = presence,
          .axes = {Axis::item, Axis::band, Axis::vapor},
          .help = "The atmosphere array B[term, band, vapor], used in single precision."};
}

void AtmosphereArray::declare(OptionTable& options) {
  options.add("terms", slots_,
              "The slots of B that hold path radiance, transmitted radiance and spherical albedo; "
              "by default 1,2,3 of "
              "4 slots and 0,1,2 of 3.",
              {.min = 0});
}

TermSlots AtmosphereArray::in(const Layout& atmosphere) const {
  const Index count = atmosphere.extent(Axis::item);
  if (slots_.empty()) {
    if (count == 3 || count == 4) return {count - 3, count - 2, count - 1};
    fail(Status::bad_data, "atmosphere: got {}, expected [4, band, vapor] or [3, band, vapor]",
         atmosphere.text());
  }
  if (slots_.size() != 3 || slots_[0] == slots_[1] || slots_[1] == slots_[2] ||
      slots_[0] == slots_[2]) {
    fail(Status::bad_usage, "option terms: expected three different slots, such as 1,2,3");
  }
  if (const Index last = std::ranges::max(slots_); last >= count) {
    fail(Status::bad_data, "option terms: got slot {}, expected 0 to {} for an atmosphere of {}",
         last, count - 1, atmosphere.text());
  }
  return {slots_[0], slots_[1], slots_[2]};
}

Kept<TabulatedModel> AtmosphereArray::read(Request& request,
                                           const std::vector<double>& centres_nm) const {
  const TermSlots slots = in(request.input("atmosphere").layout());
  const std::vector<double> levels = request.input("vapor-levels").read_values<double>();
  Key key(slots, levels, centres_nm);
  const KeyedInput array(request, "atmosphere", key);
  return request.memo().recall(key, [&] {
    return TabulatedModel(read_atmosphere_array(array.source(), slots, {centres_nm}, levels));
  });
}

Lut tabulate_at_aod(const AtmosphereModel& model, std::optional<double> asked, Report& report,
                    std::vector<double> elevation_km) {
  WantedNodes wanted{.elevation_km = std::move(elevation_km)};
  if (const std::optional<double> aod = model.choose_aod(asked)) {
    report.set("aerosol", *aod);
    wanted.aod = {*aod};
  }
  Lut lut = model.tabulate(wanted);
  lut.drop_direct_terms();
  lut.blank(lut.bad_bands());
  return lut;
}

void write_table(Request& request, Lut lut, std::string_view output) {
  record_warnings(request.report().warnings(), lut.provenance);
  request.files().write_table(lut, request.output_file(output));
}

void report_table(const Lut& lut, Report& report) {
  const std::vector<Index> bad = lut.bad_bands();
  const std::vector<double>& aod = lut.nodes(aod_axis);
  const std::vector<double>& vapor = lut.nodes(vapor_axis);
  report.set("wavelengths_nm", lut.bands.centres_nm);
  report.set("fwhm_nm", lut.bands.fwhm_nm);
  report.set("aerosol_nodes", aod);
  report.set("vapor_nodes", vapor);
  report.set("bad_bands", std::vector<double>(bad.begin(), bad.end()));
  report.set("summary",
             fmt::format("{} bands ({} bad), {} aerosol x {} vapor nodes, {:g} to {:g} g/cm2",
                         lut.bands.size(), bad.size(), std::max<std::size_t>(aod.size(), 1),
                         vapor.size(), vapor.front(), vapor.back()));
}

}  // namespace ckn
