#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "core/index.hpp"

namespace ckn {

/// What a job tells its caller besides its outputs. Only the calling thread may use it.
class Report {
 public:
  using Value = std::variant<std::string, double, std::vector<double>, std::vector<std::string>>;
  using Entry = std::pair<std::string, Value>;

  /// Keys are lower case with underscores, and end in their unit; vapor is always in g/cm².
  /// The key "summary" holds a phrase for the command line's closing line.
  void set(std::string_view key, Value value);
  void set_count(std::string_view key, Index count) { set(key, static_cast<double>(count)); }

  /// Something that the user should know, though the job goes on. Repeats are dropped.
  void warn(std::string message);

  /// Sets another report's entries, and gives its warnings.
  void add(const Report& other);
  /// Runs `body`, and returns a copy of what it reports here.
  Report record(const std::function<void()>& body);

  void clear();

  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

  void on_warning(std::function<void(const std::string&)> listener) {
    listener_ = std::move(listener);
  }

 private:
  std::vector<Entry> entries_;
  std::vector<std::string> warnings_;
  std::function<void(const std::string&)> listener_;
  Report* recording_ = nullptr;
};

/// A value as text; a list has `separator` between its items.
std::string text_of(const Report::Value& value, std::string_view separator = ",");

}  // namespace ckn
