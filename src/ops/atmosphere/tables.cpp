// The operations that move tables between files and arrays.

#include "atmosphere/imported_lut.hpp"
#include "atmosphere/tabulated_model.hpp"
#include "core/error.hpp"
#include "engine/one_pass_task.hpp"
#include "engine/reading.hpp"
#include "ops/atmosphere/level_outputs.hpp"
#include "ops/atmosphere/table_options.hpp"
#include "ops/operations.hpp"

namespace ckn {
namespace {

class ImportTable final : public OnePassTask {
 public:
  void declare(OptionTable& options) override { source_.declare(options); }

  void end(Request& request, Cuda* /*cuda*/) override {
    const Lut whole = source_.read_whole(request);
    // Other axes are stored whole, and warned of when the table is used.
    const bool keeps_axes = !whole.other_axes().empty();
    Report unheard;
    const Lut usable =
        on_vapor_and_aod(whole, request.path("table"), keeps_axes ? unheard : request.report());
    write_table(request, keeps_axes ? whole : usable, "imported");
    report_table(usable, request.report());
    std::vector<std::string> names;
    for (const LutAxis& axis : whole.other_axes()) names.push_back(axis.name);
    request.report().set("other_axes", std::move(names));
  }

 private:
  TableFile source_;
};

class LoadTable final : public OnePassTask {
 public:
  void declare(OptionTable& options) override {
    source_.declare(options);
    options.add("aerosol", aod_,
                "The AOD at 550 nm, within the table; by default the nearest to 0.06.",
                {0, max_aod});
    levels_.declare(options);
  }

  Pass plan(Request& request) override {
    lut_ = source_.read(request);
    report_table(lut_, request.report());
    if (request.has("fwhm") && lut_.bands.fwhm_nm.empty()) {
      fail(Status::bad_data, "fwhm: {} has no band widths", request.path("table"));
    }
    const Layout for_bands(DType::float64, {{Axis::x, lut_.bands.size()}});
    Pass pass{.outputs = levels_.plan(lut_.bands.size())};
    pass.outputs.insert(pass.outputs.end(), {{"wavelengths", for_bands}, {"fwhm", for_bands}});
    return pass;
  }

  void run(Request& request, Cuda* /*cuda*/, const Slab& slab) override {
    levels_.write(request, tabulate_at_aod(TabulatedModel(lut_), aod_, request.report()), slab);
    for (const auto& [name, values] :
         {std::pair{"wavelengths", &lut_.bands.centres_nm}, {"fwhm", &lut_.bands.fwhm_nm}}) {
      if (const Array* output = slab.find(name))
        request.cpu().copy(Array::of(std::span(*values)), *output);
    }
  }

 private:
  TableFile source_;
  std::optional<double> aod_;
  LevelOutputs levels_;
  Lut lut_;
};

class SaveTable final : public OnePassTask {
 public:
  void declare(OptionTable& options) override {
    array_.declare(options);
    options.add("aerosol", aod_, "The AOD at 550 nm that B was made for.", {0, max_aod});
    options.add("description", description_, "Where B comes from; kept as the table's provenance.");
  }

  void end(Request& request, Cuda* /*cuda*/) override {
    Lut lut = array_.read(request, request.input("wavelengths").read_values<double>())->lut();
    lut.bands.fwhm_nm = given_band_widths(request, lut.bands.size());
    if (aod_) lut.axes.push_back({aod_axis, {*aod_}});
    if (!description_.empty()) lut.provenance.emplace_back("description", description_);
    lut.validate("fwhm");
    write_table(request, lut, "table");
    report_table(lut, request.report());
  }

 private:
  AtmosphereArray array_;
  std::optional<double> aod_;
  std::string description_;
};

std::vector<Operand> load_table_operands() {
  const auto optional_output = [](std::string_view name, std::string_view help) {
    return Operand{
        .name = name, .role = Role::output, .presence = Presence::optional, .help = help};
  };
  std::vector<Operand> operands = LevelOutputs::operands();
  operands.insert(operands.begin(), TableFile::operand(Presence::required));
  operands.insert(operands.end(), {optional_output("wavelengths", "Band centres in nm."),
                                   optional_output("fwhm", "Band widths in nm.")});
  return operands;
}

}  // namespace

std::vector<Operation> table_operations() {
  return {
      {.name = "import-table",
       .summary = "Turn MODTRAN or ISOFIT output into a cubekiln table.",
       .example = "import-table modtran/ modtran.h5",
       .operands = {TableFile::operand(Presence::required),
                    {.name = "imported",
                     .role = Role::output,
                     .form = Form::path,
                     .extensions = table_extensions,
                     .help = "The table, in HDF5."}},
       .make_task = [] { return std::make_unique<ImportTable>(); }},
      {.name = "load-table",
       .summary = "Interpolate a table to the atmosphere array B[4, band, vapor].",
       .example = "load-table table.h5 b.npy --vapor-levels levels.npy --wavelengths centres.npy",
       .operands = load_table_operands(),
       .make_task = [] { return std::make_unique<LoadTable>(); }},
      {.name = "save-table",
       .summary = "Store an atmosphere array B[term, band, vapor] as a table.",
       .example = "save-table b.npy levels.npy centres.npy saved.h5 --aerosol 0.06",
       .operands = {AtmosphereArray::operand(Presence::required),
                    {.name = "vapor-levels", .help = "Each level's water vapor in g/cm2, rising."},
                    {.name = "wavelengths", .help = "Band centres in nm."},
                    {.name = "fwhm",
                     .presence = Presence::optional,
                     .help = "Band widths in nm, or one for all bands."},
                    {.name = "table",
                     .role = Role::output,
                     .form = Form::path,
                     .extensions = table_extensions,
                     .help = "The table, in HDF5."}},
       .make_task = [] { return std::make_unique<SaveTable>(); }}};
}

}  // namespace ckn
