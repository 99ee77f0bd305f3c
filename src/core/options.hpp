#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/index.hpp"

namespace ckn {

/// The least and the most that a number may be. NaN and infinity are always refused.
struct Bounds {
  double min = std::numeric_limits<double>::lowest();
  double max = std::numeric_limits<double>::max();
};

/// An option's value in bytes, written like "512M" or "2GiB".
struct ByteSize {
  Index bytes = 0;
};

/// An option's list of indices from 0, written like "0,4,10:19"; a range includes both ends.
struct IndexList {
  std::vector<Index> indices;
};

/// One option as `ckn_describe` shows it.
struct OptionDescription {
  std::string_view name;
  std::string_view help;
  std::string_view kind;     ///< flag, integer, number, text, choice, size, indices, ...
  std::string_view choices;  ///< "a|b|c"
  std::string default_text;  ///< empty if there is no default
  Bounds bounds;
};

/// One "key=value" as given by a caller.
struct GivenOption {
  std::string name;
  std::string value;
  bool is_bare = false;  ///< a key alone, which sets a flag

  static GivenOption parse(std::string_view text);
};

/// Binds option names to the members of a struct, whose initialisers are the defaults. The same
/// declaration parses a call's options and describes them to the command line, IDL and the docs.
class OptionTable {
 public:
  /// An enumerator, or an optional one, by its position among the choices.
  struct Choice {
    int by_default;  ///< -1 if there is none
    void* target;
    void (*set)(void* target, int position);
  };

  using Target = std::variant<bool*, Index*, double*, std::optional<Index>*, std::optional<double>*,
                              std::string*, std::vector<Index>*, std::vector<double>*, ByteSize*,
                              IndexList*, Choice>;

  OptionTable() { entries_.reserve(usual_most); }

  /// Names use hyphens. Lists are written "1,2,3", and `bounds` holds for each item.
  template <class T>
  void add(std::string_view name, T& target, std::string_view help, Bounds bounds = {}) {
    entries_.push_back({.name = name, .help = help, .bounds = bounds, .target = &target});
  }

  /// `choices` names the enumerators in their order: "physical|reciprocal".
  template <class T>
  void choice(std::string_view name, T& target, std::string_view choices, std::string_view help) {
    const std::optional initial = target;  // of the enum, whether or not `target` is optional
    using Enum = decltype(initial)::value_type;
    const auto set = [](void* member, int position) {
      *static_cast<T*>(member) = static_cast<Enum>(position);
    };
    const Choice access{initial ? static_cast<int>(*initial) : -1, &target, set};
    entries_.push_back({.name = name, .help = help, .choices = choices, .target = access});
  }

  [[nodiscard]] bool has(std::string_view name) const;

  /// Parses the value into the option's member. An unknown name or a bad value is an error.
  void set(const GivenOption& option) const;

  [[nodiscard]] std::vector<OptionDescription> describe() const;

 private:
  static constexpr std::size_t usual_most = 48;

  /// Every call builds a table, so an entry owns nothing.
  struct Entry {
    std::string_view name;
    std::string_view help;
    std::string_view choices;
    Bounds bounds;
    Target target;
  };

  std::vector<Entry> entries_;
};

/// Names ignore case, and `_` stands for `-`.
std::string canonical_name(std::string_view name);

}  // namespace ckn
