#include "gdal_plugin/connection.hpp"

#include <cubekiln/cubekiln.hpp>
#include <filesystem>
#include <iomanip>
#include <sstream>

#include "gdal_plugin/options.hpp"

namespace ckn::gdal_plugin {
namespace {

[[noreturn]] void refuse(const std::string& got, const std::string& expected) {
  throw cubekiln::Error(CKN_BAD_USAGE, "got '" + got + "', expected " + expected);
}

/// The text up to `end`, or else a quoted one, which may hold it.
std::string take(std::istringstream& text, char end) {
  std::string piece;
  if (text.peek() != '"') {
    std::getline(text, piece, end);
    return piece;
  }
  const bool is_closed = (text >> std::quoted(piece)).good();
  const int next = text.get();
  if (!is_closed || (next != end && next != EOF))
    refuse(text.str(), std::string("a closing quote, and after it ") + end + " or nothing");
  return piece;
}

void put(std::ostringstream& text, const std::string& piece) {
  if (piece.starts_with('"') || piece.find_first_of("?&") != std::string::npos) {
    text << std::quoted(piece);
  } else {
    text << piece;
  }
}

/// A name of GDAL's own, such as NETCDF:file:array, stays as it is.
std::string absolute(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::exists(path, ignored) ? std::filesystem::absolute(path).string() : path;
}

void set_option(Connection& connection, const std::string& name, const std::string& value) {
  if (value.empty()) refuse(name, "an option as NAME=VALUE");
  const Option& option = option_named(name);
  connection.options[option.name] = option.is_path ? absolute(value) : value;
}

}  // namespace

Connection Connection::parse(const std::string& text, CSLConstList open_options) {
  const bool has_prefix = STARTS_WITH_CI(text.c_str(), connection_prefix);
  std::istringstream rest(has_prefix ? text : "");
  take(rest, ':');
  Connection connection{.radiance = absolute(has_prefix ? take(rest, '?') : text),
                        .plain_name = has_prefix ? "" : text};
  if (connection.radiance.empty()) refuse(text, "CUBEKILN:RADIANCE?NAME=VALUE&NAME=VALUE");
  while (rest.peek() != EOF) {
    const std::string name = take(rest, '=');
    if (connection.options.contains(option_named(name).name)) refuse(text, "each option only once");
    set_option(connection, name, take(rest, '&'));
  }
  for (; open_options != nullptr && *open_options != nullptr; ++open_options) {
    const std::string pair = *open_options;
    const std::size_t equals = pair.find('=');
    if (EQUAL(pair.substr(0, equals).c_str(), claim_option)) continue;
    set_option(connection, pair.substr(0, equals),
               equals == std::string::npos ? "" : pair.substr(equals + 1));
  }
  return connection;
}

std::string Connection::text() const {
  std::ostringstream whole;
  put(whole, radiance);
  char separator = '?';
  for (const auto& [name, value] : options) {
    whole << std::exchange(separator, '&') << name << '=';
    put(whole, value);
  }
  return connection_prefix + whole.str();
}

}  // namespace ckn::gdal_plugin
