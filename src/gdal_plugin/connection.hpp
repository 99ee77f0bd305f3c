#pragma once

#include <cpl_port.h>

#include <map>
#include <string>

namespace ckn::gdal_plugin {

inline constexpr const char* connection_prefix = "CUBEKILN:";
/// The open option that asks for this driver on a plain file name.
inline constexpr const char* claim_option = "CUBEKILN";

/// What a dataset is made from: CUBEKILN:radiance.hdr?table=table.h5&aerosol=0.1
struct Connection {
  std::string radiance;
  std::map<std::string, std::string> options;  ///< by the library's names
  std::string plain_name;  ///< the radiance as it was typed, if there was no prefix

  /// A text without the prefix names the radiance alone. Open options replace those in the text.
  /// Paths become absolute.
  static Connection parse(const std::string& text, CSLConstList open_options);

  /// A text that opens the same dataset from any folder, with no open options.
  [[nodiscard]] std::string text() const;
};

}  // namespace ckn::gdal_plugin
