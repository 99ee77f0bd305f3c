#pragma once

#include <optional>
#include <string>
#include <vector>

#include "atmosphere/atmosphere_array.hpp"
#include "atmosphere/tabulated_model.hpp"
#include "engine/request.hpp"

namespace ckn {

inline constexpr std::string_view table_extensions = "h5 hdf5 hdf he5";

/// The option `table-at`, and reading the input `table` with it.
class TableFile {
 public:
  static Operand operand(Presence presence);

  void declare(OptionTable& options);
  [[nodiscard]] bool is_given() const { return !coordinates_.empty(); }
  /// With the axes that the option leaves open.
  [[nodiscard]] Lut read_whole(Request& request) const;
  /// On vapor and AOD alone.
  [[nodiscard]] Lut read(Request& request) const;
  /// All that reading depends on.
  [[nodiscard]] Key key(const Request& request) const;

 private:
  std::string coordinates_;
};

/// The option `terms`, which says how to read the input `atmosphere`, B[term, band, vapor].
class AtmosphereArray {
 public:
  static Operand operand(Presence presence);

  void declare(OptionTable& options);
  [[nodiscard]] bool is_given() const { return !slots_.empty(); }
  [[nodiscard]] TermSlots in(const Layout& atmosphere) const;

  /// The array as a LUT whose vapor nodes are the input `vapor-levels`.
  [[nodiscard]] Kept<TabulatedModel> read(Request& request,
                                          const std::vector<double>& centres_nm) const;

 private:
  std::vector<Index> slots_;
};

/// The model's LUT at the AOD that it chooses, which is reported. It has the basic terms alone, and
/// they are 0 in bad bands.
Lut tabulate_at_aod(const AtmosphereModel& model, std::optional<double> asked, Report& report,
                    std::vector<double> elevation_km = {});

/// Writes a LUT, with the job's warnings in its provenance, to a `Form::path` output.
void write_table(Request& request, Lut lut, std::string_view output);

/// Reports a LUT's axes and bad bands.
void report_table(const Lut& lut, Report& report);

}  // namespace ckn
