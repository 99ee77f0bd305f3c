#include "core/options.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "core/error.hpp"
#include "core/text.hpp"

namespace ckn {
namespace {

constexpr Index longest_index_list = 1'000'000;
constexpr double largest_integer = 9e15;  // still exact in a double

/// Reads one option's text into whichever kind of member it is bound to.
struct Parser {
  std::string_view name;
  std::string_view choices;
  Bounds bounds;
  std::string_view value;

  [[noreturn]] void refuse(std::string_view expected) const {
    fail(Status::bad_usage, "option {}: got '{}', expected {}", name, value, expected);
  }

  [[nodiscard]] double bounded(std::optional<double> number, std::string_view kind) const {
    if (number && *number >= bounds.min && *number <= bounds.max) return *number;
    const bool floor = bounds.min != Bounds{}.min;
    const bool ceiling = bounds.max != Bounds{}.max;
    if (floor && ceiling) refuse(fmt::format("{} from {} to {}", kind, bounds.min, bounds.max));
    if (floor) refuse(fmt::format("{} of at least {}", kind, bounds.min));
    refuse(ceiling ? fmt::format("{} of at most {}", kind, bounds.max) : std::string(kind));
  }

  void read(std::string_view text, double& target) const {
    target = bounded(parse_number(text), "a number");
  }

  void read(std::string_view text, Index& target) const {
    std::optional<double> number = parse_number(text);
    if (number && (std::trunc(*number) != *number || std::abs(*number) > largest_integer)) {
      number.reset();
    }
    target = static_cast<Index>(bounded(number, "a whole number"));
  }

  template <class Number>
  void operator()(Number* target) const {
    read(value, *target);
  }

  template <class Number>
  void operator()(std::optional<Number>* target) const {
    read(value, target->emplace());
  }

  template <class Number>
  void operator()(std::vector<Number>* target) const {
    target->clear();
    for (const std::string_view item : split(value, ',')) read(item, target->emplace_back());
    if (target->empty()) refuse("a list such as 1,2,3");
  }

  void operator()(std::string* target) const { *target = value; }

  void operator()(bool* target) const {
    const std::string word = lowercase(trimmed(value));
    *target = is_among(word, "on yes true 1");
    if (!*target && !is_among(word, "off no false 0")) refuse("on or off");
  }

  void operator()(ByteSize* target) const {
    const std::string lower = lowercase(trimmed(value));
    std::string_view text = lower;
    if (text.ends_with("ib")) text.remove_suffix(2);
    if (text.ends_with('b')) text.remove_suffix(1);
    const std::size_t prefix =
        text.empty() ? std::string_view::npos : std::string_view("kmgt").find(text.back());
    double unit = 1;
    if (prefix != std::string_view::npos) {
      unit = std::pow(kib, prefix + 1);
      text.remove_suffix(1);
    }
    const double bytes = parse_number(text).value_or(0) * unit;
    if (std::isnan(bytes) || bytes < 1 || bytes > largest_integer) {
      refuse("a size such as 512M or 2G");
    }
    target->bytes = static_cast<Index>(bytes);
  }

  void operator()(IndexList* target) const {
    constexpr std::string_view expected = "indices from 0, such as 0,4,10:19";
    std::vector<Index>& indices = target->indices;
    indices.clear();
    for (const std::string_view item : split(value, ',')) {
      const std::size_t colon = item.find(':');
      const auto first = parse_integer(item.substr(0, colon));
      const auto last =
          colon == std::string_view::npos ? first : parse_integer(item.substr(colon + 1));
      if (!first || !last || *first < 0 || *last < *first) refuse(expected);
      if (*last - *first >= longest_index_list - std::ssize(indices)) {
        refuse(fmt::format("at most {} indices", longest_index_list));
      }
      for (Index offset = 0; offset <= *last - *first; ++offset) indices.push_back(*first + offset);
    }
    if (indices.empty()) refuse(expected);
  }

  void operator()(const OptionTable::Choice& choice) const {
    const std::vector<std::string_view> names = split(choices, '|');
    const auto found = std::ranges::find(names, canonical_name(value));
    if (found == names.end()) refuse(fmt::format("one of {}", choices));
    choice.set(choice.target, static_cast<int>(found - names.begin()));
  }
};

/// Fills in an option's kind and default from the member that it is bound to.
struct Describer {
  OptionDescription& option;

  void show(std::string_view kind, std::string default_text) const {
    option.kind = kind;
    option.default_text = std::move(default_text);
  }

  template <class Number>
  void operator()(Number* number) const {
    show(std::is_integral_v<Number> ? "integer" : "number", fmt::format("{}", *number));
  }

  template <class Number>
  void operator()(std::optional<Number>* number) const {
    show(std::is_integral_v<Number> ? "integer" : "number",
         *number ? fmt::format("{}", **number) : "");
  }

  template <class Number>
  void operator()(std::vector<Number>* numbers) const {
    show(std::is_integral_v<Number> ? "integers" : "numbers",
         fmt::to_string(fmt::join(*numbers, ",")));
  }

  void operator()(bool* flag) const { show("flag", *flag ? "on" : "off"); }
  void operator()(std::string* text) const { show("text", *text); }
  void operator()(IndexList* /*list*/) const { show("indices", ""); }
  void operator()(ByteSize* size) const {
    show("size", size->bytes > 0 ? size_text(size->bytes) : "");
  }
  void operator()(const OptionTable::Choice& choice) const {
    const int position = choice.by_default;
    show("choice", position < 0 ? "" : std::string(split(option.choices, '|')[position]));
  }
};

}  // namespace

bool OptionTable::has(std::string_view name) const {
  return std::ranges::find(entries_, name, &Entry::name) != entries_.end();
}

void OptionTable::set(const GivenOption& option) const {
  const auto& [name, value, is_bare] = option;
  const auto entry = std::ranges::find(entries_, name, &Entry::name);
  if (entry == entries_.end()) {
    fail(Status::bad_usage, "unknown option '{}'; expected one of {}", name,
         fmt::join(entries_ | std::views::transform(&Entry::name), ", "));
  }
  if (is_bare && !std::holds_alternative<bool*>(entry->target))
    fail(Status::bad_usage, "option {0}: got no value, expected {0}=VALUE", name);
  std::visit(Parser{entry->name, entry->choices, entry->bounds, value}, entry->target);
}

std::vector<OptionDescription> OptionTable::describe() const {
  std::vector<OptionDescription> options;
  options.reserve(entries_.size());
  for (const Entry& entry : entries_) {
    options.push_back(
        {.name = entry.name, .help = entry.help, .choices = entry.choices, .bounds = entry.bounds});
    std::visit(Describer{options.back()}, entry.target);
  }
  return options;
}

GivenOption GivenOption::parse(std::string_view text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string_view::npos) return {canonical_name(text), "on", true};
  return {canonical_name(text.substr(0, equals)), std::string(text.substr(equals + 1))};
}

std::string canonical_name(std::string_view name) {
  std::string canonical = lowercase(trimmed(name));
  std::ranges::replace(canonical, '_', '-');
  return canonical;
}

}  // namespace ckn
