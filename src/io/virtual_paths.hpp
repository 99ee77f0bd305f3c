#pragma once

#include <string>
#include <string_view>

namespace ckn {

/// Whether a path is one of GDAL's, such as /vsizip/scene.zip/radiance.img.
inline bool is_virtual(std::string_view path) { return path.starts_with("/vsi"); }

/// Whether it leads into an archive, where going back means unpacking again.
inline bool is_packed(std::string_view path) {
  return path.starts_with("/vsizip/") || path.starts_with("/vsigzip/") ||
         path.starts_with("/vsitar/");
}

/// In lower case and without its dot; empty if there is none.
std::string extension_of(const std::string& path);

/// The file on disk behind a path: the archive, for one into /vsizip/ or /vsigzip/.
std::string file_on_disk(const std::string& path);

}  // namespace ckn
