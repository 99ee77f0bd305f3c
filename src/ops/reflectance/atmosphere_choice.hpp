#pragma once

#include <optional>
#include <vector>

#include "ops/atmosphere/built_in.hpp"
#include "ops/atmosphere/table_options.hpp"
#include "ops/reflectance/spectra_input.hpp"

namespace ckn {

/// Records an atmosphere in an output, and adds its bad bands to the output's own.
void describe_atmosphere(const Table& table, Metadata& output);

/// The options and inputs that say which atmosphere to use: an array B, a table file, or with
/// neither the built-in model.
class AtmosphereChoice {
 public:
  static std::vector<Operand> operands(bool needs_vapor_levels);

  void declare(OptionTable& options);

  /// Checks the array B against the cube, and cuts it to the cube's chosen bands.
  Source& open_array(Request& request, std::string_view cube) const;
  [[nodiscard]] const TermSlots& slots() const { return slots_; }

  /// The atmosphere at one aerosol thickness, with exactly the cube's bands. A cube that lacks
  /// wavelengths or widths gets the table's.
  SceneAtmosphere open_tables(Request& request, std::string_view cube, const SpectraInput& spectra,
                              bool follow_terrain);

  /// Refuses the job for this reason, or only warns if the user allows what is implausible.
  void object(Request& request, const std::string& reason) const;

 private:
  void require_one_source(const Request& request) const;
  [[nodiscard]] Table read_table_for(Request& request, std::string_view cube,
                                     bool is_radiance) const;
  /// None for the default. `with_aerosol_nodes` is called only for `aerosol=auto`.
  std::optional<double> wished_aerosol(Request& request, std::string_view cube,
                                       const SpectraInput& spectra,
                                       const std::function<Table()>& with_aerosol_nodes) const;

  TableFile file_;
  TermSlots slots_;
  BuiltInAtmosphere built_in_;
  std::string aerosol_;
  bool allows_implausible_ = false;
};

}  // namespace ckn
