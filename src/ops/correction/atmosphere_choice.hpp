#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ops/atmosphere/built_in.hpp"
#include "ops/atmosphere/table_options.hpp"
#include "ops/correction/spectra_input.hpp"

namespace ckn {

/// A LUT at one AOD, with exactly a cube's bands.
struct CubeLut {
  Lut lut;
  std::vector<Index> bad_bands;
};

/// The options and inputs that say which atmosphere to use for a cube: an atmosphere array, a table
/// file, or with neither the built-in model.
class AtmosphereChoice {
 public:
  enum class Elevation : bool { mean, each_pixels };

  static std::vector<Operand> operands(bool needs_vapor_levels);

  explicit AtmosphereChoice(const SpectraInput& cube) : cube_(cube) {}

  void declare(OptionTable& options);
  /// Refuses options that do not go together. An array is cut to the cube's chosen bands.
  void check(Request& request);
  [[nodiscard]] const AtmosphereArray& array() const { return array_; }

  /// Adds the passes that find the geometry and the AOD, and that tabulate the atmosphere. A cube
  /// that lacks wavelengths or widths gets the LUT's.
  void add_passes(Request& request, Elevation elevation, Passes& passes);

  // After those passes:
  [[nodiscard]] const Lut& lut() const { return kept_->lut; }
  /// For the keys of what is derived from the LUT.
  [[nodiscard]] const Kept<CubeLut>& kept() const { return kept_; }
  /// Each pixel's elevation in metres, if the LUT has that axis; else null.
  [[nodiscard]] Source* dem() const;
  /// Such as ", aerosol 0.06", for a summary; empty if the AOD is not known.
  [[nodiscard]] std::string aod_phrase() const;
  /// Records the atmosphere in an output, and adds its bad bands to the output's own.
  void describe(const Request& request, Metadata& output) const;

  /// Refuses the job for this reason, or only warns if the user allows what is implausible.
  void object(Request& request, const std::string& reason) const;

 private:
  void require_one_source(const Request& request) const;
  void check_array(Request& request) const;
  void parse_aerosol();
  [[nodiscard]] Kept<AtmosphereModel> open_model(Request& request) const;
  [[nodiscard]] Kept<TabulatedModel> read_table(Request& request) const;
  [[nodiscard]] Pass aerosol_pass(Request& request);
  void retrieve_aerosol(Request& request, const Array& sample);
  void tabulate(Request& request, Elevation elevation);

  const SpectraInput& cube_;
  TableFile file_;
  AtmosphereArray array_;
  BuiltInOptions built_in_;
  std::string aerosol_;
  bool allows_implausible_ = false;

  bool retrieves_aod_ = false;
  std::optional<double> aod_;
  Kept<AtmosphereModel> model_;
  Kept<CubeLut> kept_;
};

}  // namespace ckn
