#include <algorithm>
#include <climits>
#include <filesystem>

#include "core/text.hpp"
#include "gdal_io/containers/hdf5.hpp"
#include "gdal_io/support/block_cache.hpp"
#include "gdal_io/support/paths.hpp"
#include "io/output_names.hpp"

namespace ckn::gdal_io {
namespace {

// A virtual or external dataset has its values in other files. One that is missing or too short is
// refused, since HDF5 would read zeros in its place.

using Name = std::array<char, PATH_MAX>;

/// The folder that the environment gives HDF5 for relative names, with "${ORIGIN}" resolved.
std::filesystem::path prefix_of(hid_t dataset, ssize_t (*get)(hid_t, char*, std::size_t)) {
  Name prefix{};
  get(Hdf5Id(H5Dget_access_plist(dataset)).get(), prefix.data(), prefix.size());
  return prefix.data();
}

std::vector<std::string> external_files(hid_t dataset, hid_t settings, const std::string& file) {
  std::vector<std::string> paths;
  hsize_t left = H5Dget_storage_size(dataset);
  for (int at = 0; at < H5Pget_external_count(settings) && left > 0; ++at) {
    Name name{};
    off_t offset = 0;
    hsize_t bytes = 0;
    H5Pget_external(settings, at, name.size() - 1, name.data(), &offset, &bytes);
    bytes = std::min(bytes, left);
    left -= bytes;
    const std::string path = prefix_of(dataset, H5Pget_efile_prefix) / name.data();
    if (!is_file(path) || std::cmp_less(ByteFile(path).size(), offset + bytes)) {
      fail(Status::file_error,
           "{}: its values are in {}, which is missing or shorter than {} bytes", file, path,
           offset + bytes);
    }
    paths.push_back(path);
  }
  return paths;
}

/// Where HDF5 finds the source `name` of a virtual dataset; empty if nowhere.
std::string found_source(hid_t dataset, const std::string& name, const std::string& file) {
  if (name == ".") return file;
  if (name.starts_with('/') && is_file(name)) return name;
  const std::string relative = name.starts_with('/') ? name_of_file(name) : name;
  const std::string prefixes = prefix_of(dataset, H5Pget_virtual_prefix);
  std::vector<std::string_view> folders = split(prefixes, ':');
  std::erase(folders, "");
  const std::string own = folder_of(file);
  const std::string real = folder_of(real_path(file));
  folders.insert(folders.end(), {own, "", real});
  for (const std::filesystem::path folder : folders) {
    if (is_file(folder / relative)) return folder / relative;
  }
  return {};
}

std::vector<std::string> virtual_sources(hid_t dataset, hid_t settings, const std::string& file) {
  std::size_t count = 0;
  if (H5Pget_layout(settings) == H5D_VIRTUAL) H5Pget_virtual_count(settings, &count);
  std::vector<std::string> paths;
  for (std::size_t at = 0; at < count; ++at) {
    Name name{};
    Name array{};
    H5Pget_virtual_filename(settings, at, name.data(), name.size());
    H5Pget_virtual_dsetname(settings, at, array.data(), array.size());
    // A numbered series sets the extent by the files that it finds.
    if (fmt::format("{}{}", name.data(), array.data()).find('%') != std::string::npos) continue;
    const std::string path = found_source(dataset, name.data(), file);
    const Hdf5Id source(H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT));
    if (!source || !Hdf5Id(H5Dopen2(source.get(), array.data(), H5P_DEFAULT))) {
      fail(Status::file_error, "{}: its values are in {} of {}, which is missing or damaged", file,
           array.data(), name.data());
    }
    paths.push_back(path);
  }
  return paths;
}

/// `type` is that in memory.
bool read_box(hid_t dataset, hid_t type, const Box& box, const Array& into) {
  const LibraryScope scope;
  const auto [start, count] = hyperslab_of<hsize_t, hsize_t>(into.layout, box);
  const Hdf5Id in_file(H5Dget_space(dataset));
  const Hdf5Id in_memory(H5Screate_simple(into.layout.rank(), count.data(), nullptr));
  return H5Sselect_hyperslab(in_file.get(), H5S_SELECT_SET, start.data(), nullptr, count.data(),
                             nullptr) >= 0 &&
         H5Dread(dataset, type, in_memory.get(), in_file.get(), H5P_DEFAULT, into.data) >= 0;
}

bool differ_at_most_in_byte_order(hid_t stored_type, hid_t native) {
  const Hdf5Id reordered(H5Tcopy(stored_type));
  H5Tset_order(reordered.get(), H5Tget_order(native));
  return H5Tequal(reordered.get(), native) > 0;
}

/// Where the values lie, if they are in one piece.
std::optional<RawLayout> raw_layout_of(hid_t dataset, const Layout& layout, bool is_swapped) {
  const haddr_t offset = H5Dget_offset(dataset);
  if (offset == HADDR_UNDEF || H5Dget_storage_size(dataset) != static_cast<hsize_t>(layout.bytes()))
    return std::nullopt;
  RawLayout raw = RawLayout::dense(layout, static_cast<Index>(offset));
  raw.is_swapped = is_swapped;
  return raw;
}

/// netCDF's mark for unsigned values that are stored in a signed type.
bool is_marked_unsigned(hid_t dataset) {
  const std::vector<std::string> mark = hdf5_attributes(dataset, ".")["_Unsigned"];
  return !mark.empty() && lowercase(mark.front()) == "true";
}

/// A dataset may be a link into another file.
std::string file_of(hid_t object) {
  std::string name(std::max<ssize_t>(0, H5Fget_name(object, nullptr, 0)), '\0');
  H5Fget_name(object, name.data(), name.size() + 1);
  return name;
}

}  // namespace

std::unique_ptr<Source> hdf5_source(Cpu& cpu, const std::string& file, const std::string& dataset,
                                    const Layout& layout, Index cache_bytes) {
  if (is_virtual(file)) return nullptr;
  const Hdf5Id whole(H5Fopen(file.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT));
  Hdf5Id values(whole ? H5Dopen2(whole.get(), dataset.c_str(), H5P_DEFAULT) : H5I_INVALID_HID);
  if (!values) return nullptr;
  const Hdf5Id space(H5Dget_space(values.get()));
  if (H5Sget_simple_extent_ndims(space.get()) != layout.rank() ||
      H5Sget_simple_extent_npoints(space.get()) != layout.count()) {
    return nullptr;
  }

  const Hdf5Id type(H5Dget_type(values.get()));
  const bool is_signed = H5Tget_sign(type.get()) == H5T_SGN_2;
  const bool keeps_bits = is_signed && is_marked_unsigned(values.get()) &&
                          std::cmp_equal(H5Tget_size(type.get()), size_of(layout.type()));
  const bool has_signed_bytes = is_signed && !keeps_bits && H5Tget_size(type.get()) == 1;
  const Layout typed = has_signed_bytes ? layout.with_type(DType::int16) : layout;
  Hdf5Id in_memory(H5Tcopy(hdf5_type_of(typed.type())));
  if (keeps_bits) H5Tset_sign(in_memory.get(), H5T_SGN_2);
  const std::string path = file_of(values.get());
  const bool is_plain = differ_at_most_in_byte_order(type.get(), in_memory.get());
  const bool is_swapped = H5Tget_order(type.get()) != H5Tget_order(in_memory.get());
  if (const auto raw = is_plain ? raw_layout_of(values.get(), typed, is_swapped) : std::nullopt) {
    return raw_source(cpu, ByteFile(path), *raw);
  }
  const Hdf5Id settings(H5Dget_create_plist(values.get()));
  std::vector<hsize_t> chunk(layout.rank());
  const bool is_compressed = H5Pget_nfilters(settings.get()) > 0 &&
                             H5Pget_chunk(settings.get(), layout.rank(), chunk.data()) > 0;
  std::vector<std::string> files = H5Pget_external_count(settings.get()) > 0
                                       ? external_files(values.get(), settings.get(), path)
                                       : virtual_sources(values.get(), settings.get(), path);
  files.insert(files.begin(), path);
  const Layout block = with_shape(typed, chunk);
  Decoder decoder;
  if (is_compressed && is_plain) decoder = chunk_decoder(cpu, values.get(), block, is_swapped);
  auto read = [path, values = std::move(values), in_memory = std::move(in_memory)](
                  const Box& box, const Array& into) {
    if (read_box(values.get(), in_memory.get(), box, into)) return;
    fail(Status::file_error,
         "{}: cannot read lines {} to {}; they are damaged, or HDF5 lacks their compression filter",
         path, box[Axis::line].begin, box[Axis::line].end - 1);
  };
  auto source = make_source(cpu, typed, {}, files, std::move(read));
  if (!is_compressed) return source;
  return with_block_cache(cpu, std::move(source), block, cache_bytes, std::move(decoder));
}

}  // namespace ckn::gdal_io
