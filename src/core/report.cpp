#include "core/report.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/text.hpp"

namespace ckn {

void Report::set(std::string_view key, Value value) {
  if (recording_ != nullptr) recording_->set(key, value);
  const auto entry = std::ranges::find(entries_, key, &Entry::first);
  if (entry == entries_.end()) {
    entries_.emplace_back(key, std::move(value));
  } else {
    entry->second = std::move(value);
  }
}

void Report::warn(std::string message) {
  if (recording_ != nullptr) recording_->warn(message);
  if (std::ranges::find(warnings_, message) != warnings_.end()) return;
  warnings_.push_back(std::move(message));
  if (listener_) listener_(warnings_.back());
}

void Report::add(const Report& other) {
  for (const auto& [key, value] : other.entries_) set(key, value);
  for (const std::string& warning : other.warnings_) warn(warning);
}

Report Report::record(const std::function<void()>& body) {
  Report copy;
  copy.recording_ = std::exchange(recording_, &copy);  // an outer recording gets it all too
  try {
    body();
  } catch (...) {
    recording_ = copy.recording_;
    throw;
  }
  recording_ = std::exchange(copy.recording_, nullptr);
  return copy;
}

void Report::clear() {
  entries_.clear();
  warnings_.clear();
}

std::string text_of(const Report::Value& value, std::string_view separator) {
  if (const auto* text = std::get_if<std::string>(&value)) return *text;
  if (const auto* number = std::get_if<double>(&value)) return fmt::format("{}", *number);
  if (const auto* texts = std::get_if<std::vector<std::string>>(&value)) {
    return joined(*texts, separator);
  }
  return fmt::to_string(fmt::join(std::get<std::vector<double>>(value), separator));
}

}  // namespace ckn
