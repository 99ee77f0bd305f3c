#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/index.hpp"

namespace ckn {

std::string_view trimmed(std::string_view text);
std::string lowercase(std::string_view text);

/// The trimmed fields between separators; none for blank text.
std::vector<std::string_view> split(std::string_view text, char separator);
/// Whether a word is in a list of them with blanks between.
bool is_among(std::string_view word, std::string_view list);
std::string joined(std::span<const std::string> parts, std::string_view separator);

/// The number that all of `text` spells, whatever the host's locale.
std::optional<double> parse_number(std::string_view text);
std::optional<Index> parse_integer(std::string_view text);

/// For messages: "1.5 GiB".
std::string size_text(Index bytes);

}  // namespace ckn
