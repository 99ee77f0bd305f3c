// Highway includes this once for each instruction set, so its guard toggles.
#if defined(CKN_ROW_WRITER_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef CKN_ROW_WRITER_INL
#undef CKN_ROW_WRITER_INL
#else
#define CKN_ROW_WRITER_INL
#endif

#include <hwy/cache_control.h>
#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <cstdint>

#include "core/index.hpp"

HWY_BEFORE_NAMESPACE();
namespace ckn::correction::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::CappedTag<float, 16>;
using Vector = hn::Vec<Floats>;
inline constexpr Index lanes = hn::MaxLanes(Floats{});

/// Writes rows of computed vectors with aligned stores only, whatever the rows' length and address:
/// the end of one row and the start of the next share a store. That lets large outputs bypass the
/// cache, which halves their memory traffic.
class RowWriter {
 public:
  explicit RowWriter(bool bypass_cache)
      : pending_(hn::Zero(Floats{})), bypass_cache_(bypass_cache) {}
  RowWriter(const RowWriter&) = delete;
  RowWriter& operator=(const RowWriter&) = delete;
  ~RowWriter() {
    flush();
    if (bypass_cache_) hwy::FlushStream();
  }

  /// `vector_at(i)` gives elements i and up, where i is a multiple of `lanes` below `length`, or
  /// all of them are in the row. Vectors as wide as a cache line are rotated into place, so that
  /// the caller's loads can be aligned too.
  template <class VectorAt>
  HWY_INLINE void write(float* row, Index length, const VectorAt& vector_at) {
    const Floats floats;
    if constexpr (lanes == 1) {  // a plain loop, which the compiler vectorises
      for (Index at = 0; at < length; ++at) hn::Store(vector_at(at), floats, row + at);
      return;
    }
    if (row != next_) start_at(row);
    next_ = row + length;
    const hn::RebindToSigned<Floats> integers;
    const Index held = held_;
    const auto is_held = hn::FirstN(floats, held);
    const auto sources = hn::Sub(hn::Iota(integers, 0), hn::Set(integers, held));
    const auto rotation =
        hn::IndicesFromVec(floats, hn::And(sources, hn::Set(integers, lanes - 1)));
    const auto completed = [&](Index at) HWY_ATTR {
      const Vector earlier = pending_;
      pending_ = hn::TableLookupLanes(vector_at(at), rotation);
      return hn::IfThenElse(is_held, earlier, pending_);
    };

    const Index last = held + length - lanes;  // no later vector would be complete
    Index at = 0;
    if (foreign_ > 0 && at <= last) {
      store_part(completed(0), lanes, row + (lanes - held));
      at = lanes;
    }
    const auto store_whole = [&](const auto& store) HWY_ATTR {
      if constexpr (bytes_of<float>(lanes) == cache_line_bytes) {
        for (; at <= last; at += lanes) store(completed(at), row + (at - held));
      } else if (at <= last) {
        // Most loads of a narrower vector stay within one cache line, and cost less than rotating.
        store(completed(at), row + (at - held));
        for (at += lanes; at <= last; at += lanes) store(vector_at(at - held), row + (at - held));
        pending_ = hn::TableLookupLanes(vector_at(at - lanes), rotation);
      }
    };
    if (bypass_cache_) {
      store_whole([=](Vector vector, float* to) HWY_ATTR { hn::Stream(vector, floats, to); });
    } else {
      store_whole([=](Vector vector, float* to) HWY_ATTR { hn::Store(vector, floats, to); });
    }
    if (at < length) pending_ = completed(at);
    held_ = held + length - at;
  }

 private:
  void start_at(float* row) {
    flush();
    foreign_ = held_ =
        static_cast<Index>(reinterpret_cast<std::uintptr_t>(row) / sizeof(float) % lanes);
  }

  /// Stores the first `count` lanes, less the foreign ones, up to `end`.
  HWY_INLINE void store_part(Vector vector, Index count, float* end) {
    std::array<float, lanes> values;
    hn::StoreU(vector, Floats{}, values.data());
    std::copy_backward(values.begin() + foreign_, values.begin() + count, end);
    foreign_ = 0;
  }

  void flush() { store_part(pending_, held_, next_); }

  Vector pending_;
  float* next_ = nullptr;  ///< just past the last element written
  Index held_ = 0;         ///< lanes of `pending_` in use, which end at `next_`
  Index foreign_ = 0;      ///< leading lanes that lie before the first row, and are not ours
  bool bypass_cache_;
};

}  // namespace ckn::correction::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
