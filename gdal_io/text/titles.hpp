// The lines above a table's numbers, and what its titles say.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/index.hpp"

namespace ckn::gdal_io {

struct HeadingLine {
  std::string_view text;  ///< without a comment's mark
  bool is_comment = false;
};

/// A title for each of `count` columns, with its unit if a row of units follows; or none.
std::vector<std::string> titles_in(const std::vector<HeadingLine>& heading, char separator,
                                   Index count);

/// How surely a title is that of the wavelengths, their widths, or the values; 0 for not at all.
int rank_as_wavelengths(std::string_view title);
int rank_as_widths(std::string_view title);
int rank_as_values(std::string_view title);

/// What stands before a title's brackets.
std::string_view name_in(std::string_view title);
/// "radiance", "reflectance" or "value" if a word of the title says so; or else nothing.
std::string_view quantity_in(std::string_view title);
/// Whether a column tells about the bands, or about another column, as "std" does.
bool is_auxiliary(std::string_view title);

/// Whether a spreadsheet would evaluate a title. Our CSV files put an apostrophe before those.
bool looks_like_formula(std::string_view title);

/// The unit that a title such as "Radiance (W/m2/um/sr)" states, or nothing.
std::string units_in(std::string_view title);

/// The first unit of radiance anywhere in a text, or nothing.
std::string radiance_units_in(std::string_view text);

}  // namespace ckn::gdal_io
