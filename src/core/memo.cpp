#include "core/memo.hpp"

#include <algorithm>
#include <cstring>

namespace ckn {
namespace {

/// Enough for a loop that takes turns among a few scenes.
constexpr Index most_of_a_kind = 4;

bool have_same_bytes(std::span<const std::byte> one, std::span<const std::byte> other) {
  return one.size() == other.size() &&
         (one.empty() || std::memcmp(one.data(), other.data(), one.size()) == 0);
}

}  // namespace

Kept<void> Memo::find_or_make(const void* kind, const Key& key,
                              const std::function<std::shared_ptr<const void>()>& make) {
  if (key.is_spoilt_) return {make()};
  for (Entry& entry : entries_) {
    if (entry.kind != kind || entry.key != key.bytes_ || !have_same_bytes(entry.bulk, key.bulk_))
      continue;
    entry.last_use = ++clock_;
    report_.add(entry.reported);
    return entry.value;
  }
  make_room_for(kind);
  Entry made{.kind = kind, .key = key.bytes_, .bulk = {key.bulk_.begin(), key.bulk_.end()}};
  made.reported = report_.record([&] { made.value = {make(), ++clock_}; });
  made.last_use = clock_;
  return entries_.emplace_back(std::move(made)).value;
}

void Memo::make_room_for(const void* kind) {
  if (std::ranges::count(entries_, kind, &Entry::kind) < most_of_a_kind) return;
  entries_.erase(std::ranges::min_element(entries_, {}, [kind](const Entry& entry) {
    return std::pair(entry.kind != kind, entry.last_use);
  }));
}

}  // namespace ckn
