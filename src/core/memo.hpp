#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "core/report.hpp"

namespace ckn {

/// A value that a `Memo` shares. It stays valid when the memo forgets it.
template <class T>
struct Kept : std::shared_ptr<const T> {
  /// No other value has it, so it stands for this one in the keys of what is derived from it.
  /// It is 0 if the value is not kept, and then neither are those.
  std::uint64_t serial = 0;

  template <class Base>
  [[nodiscard]] Kept<Base> as() const {
    return {std::static_pointer_cast<const Base>(*this), serial};
  }
};

/// All that a value depends on, bit for bit: numbers, texts, lists of numbers and `Kept` values.
class Key {
 public:
  template <class... Parts>
  explicit Key(const Parts&... parts) {
    add(parts...);
  }

  template <class... Parts>
  void add(const Parts&... parts) {
    (append(parts), ...);
  }

  /// One part that is too large to copy for a mere comparison. It must outlive the key.
  void borrow(std::span<const std::byte> bulk) { bulk_ = bulk; }
  /// The value is made afresh: it is too large to keep, or depends on what cannot be told.
  void spoil() { is_spoilt_ = true; }

 private:
  friend class Memo;

  template <class T>
  static constexpr bool is_number = std::is_arithmetic_v<T> || std::is_enum_v<T>;

  template <class T>
    requires is_number<T>
  void append(const T& number) {
    bytes_.append(reinterpret_cast<const char*>(&number), sizeof number);
  }

  template <std::ranges::contiguous_range List>
    requires is_number<std::ranges::range_value_t<List>>
  void append(const List& list) {
    const std::span values(list);
    append(values.size());
    bytes_.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
  }

  template <class T>
  void append(const std::optional<T>& value) {
    add(value.has_value(), value.value_or(T{}));
  }

  template <class T>
  void append(const Kept<T>& value) {
    append(value.serial);
    if (value && value.serial == 0) spoil();
  }

  std::string bytes_;
  std::span<const std::byte> bulk_;
  bool is_spoilt_ = false;
};

/// Keeps values that are costly to make, such as atmospheres, in case a later call needs them too.
class Memo {
 public:
  explicit Memo(Report& report) : report_(report) {}

  /// What `make()` returns, unless it has lately been run for an equal key. Either way, the report
  /// gets what `make` reports. Each lambda in the code has keys and values of its own.
  template <class Make>
  Kept<std::invoke_result_t<Make>> recall(const Key& key, const Make& make) {
    using T = std::invoke_result_t<Make>;
    static char kind = 0;
    // Unlike make_shared, this takes a type that cannot be moved.
    const auto make_shared = [&make] { return std::shared_ptr<const T>(new T(make())); };
    return find_or_make(&kind, key, make_shared).template as<T>();
  }

 private:
  struct Entry {
    const void* kind;
    std::string key;
    std::vector<std::byte> bulk;
    Kept<void> value;
    Report reported;
    std::uint64_t last_use;
  };

  Kept<void> find_or_make(const void* kind, const Key& key,
                          const std::function<std::shared_ptr<const void>()>& make);
  void make_room_for(const void* kind);

  Report& report_;
  std::vector<Entry> entries_;
  std::uint64_t clock_ = 0;
};

}  // namespace ckn
