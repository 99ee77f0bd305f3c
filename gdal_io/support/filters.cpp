#include "gdal_io/support/filters.hpp"

#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <array>
#include <cstdint>

#include "core/error.hpp"

namespace ckn::gdal_io {
namespace {

class FileBytes final : public ByteStream {
 public:
  FileBytes(const ByteFile& file, Range place) : file_(file), left_(place) {}

  Index read(std::span<std::byte> into) override {
    const Index count = std::min(left_.size(), std::ssize(into));
    file_.read(left_.begin, into.first(count));
    left_.begin += count;
    return count;
  }

 private:
  const ByteFile& file_;
  Range left_;
};

struct Bytes {
  Buffer buffer;
  Index count = 0;

  static Bytes all_of(Cpu& cpu, ByteStream& stream, Index max_bytes) {
    Bytes all{cpu.allocate(max_bytes)};
    all.count = stream.read(std::span(all.data(), max_bytes));
    require_sound(all.count < max_bytes);
    return all;
  }

  [[nodiscard]] std::byte* data() const { return buffer.data<std::byte>(); }
};

/// Bytes in memory. With a `type` of more than one byte, they are shuffled values.
class HeldBytes final : public ByteStream {
 public:
  explicit HeldBytes(Bytes bytes, DType type = DType::uint8)
      : bytes_(std::move(bytes)), type_(type) {}

  /// Only the last read may end within a value.
  Index read(std::span<std::byte> into) override {
    const Index size = size_of(type_);
    const Index count = std::min(bytes_.count - done_, std::ssize(into));
    const Index woven = count / size * size;
    weave_planes(bytes_.data() + done_ / size, bytes_.count / size, type_, woven / size,
                 into.data());
    // Shuffling leaves the bytes that make no whole value where they are.
    std::copy_n(bytes_.data() + done_ + woven, count - woven, into.data() + woven);
    done_ += count;
    return count;
  }

 private:
  Bytes bytes_;
  DType type_;
  Index done_ = 0;
};

class Inflater final : public ByteStream {
 public:
  explicit Inflater(Stream packed) : packed_(std::move(packed)) {
    isal_inflate_init(&state_);
    state_.crc_flag = ISAL_ZLIB;
  }

  Index read(std::span<std::byte> into) override {
    Index done = 0;
    while (done < std::ssize(into) && state_.block_state != ISAL_BLOCK_FINISH) {
      if (state_.avail_in == 0) {
        state_.next_in = reinterpret_cast<std::uint8_t*>(input_.data());
        state_.avail_in = packed_->read(input_);
      }
      const Index room = std::min(std::ssize(into) - done, gib);
      const Index offered = state_.avail_in;
      state_.next_out = reinterpret_cast<std::uint8_t*>(&into[done]);
      state_.avail_out = room;
      require_sound(isal_inflate(&state_) == ISAL_DECOMP_OK);
      const bool has_moved = state_.avail_in < offered || state_.avail_out < room;
      require_sound(has_moved || state_.block_state == ISAL_BLOCK_FINISH);
      done += room - state_.avail_out;
    }
    return done;
  }

 private:
  Stream packed_;
  inflate_state state_;
  std::array<std::byte, 32 * kib> input_;
};

template <Index size>
void weave(const std::byte* planes, Index step, Index count, std::byte* __restrict into) {
  for (Index at = 0; at < count; ++at) {
    for (Index plane = 0; plane < size; ++plane)
      into[at * size + plane] = planes[plane * step + at];
  }
}

constexpr std::uint32_t fletcher_modulus = 0xFFFF;

/// The sum of big-endian 16-bit words, and the sum of its running values.
std::array<std::uint64_t, 2> fletcher_sums(const std::uint8_t* bytes, Index count) {
  constexpr Index longest_run = 256;  // whose weighted sum fits 32 bits
  std::uint64_t plain = 0;
  std::uint64_t running = 0;
  for (Index first = 0; first < count / 2; first += longest_run) {
    const std::uint8_t* run = bytes + 2 * first;
    const Index words = std::min(count / 2 - first, longest_run);
    std::uint32_t sum = 0;
    std::uint32_t weighted = 0;
    for (Index at = 0; at < words; ++at) {
      const std::uint16_t word = run[2 * at] << 8 | run[2 * at + 1];
      sum += word;
      weighted += std::uint32_t{word} * static_cast<std::uint16_t>(words - at);
    }
    running = (running + plain * words + weighted) % fletcher_modulus;
    plain = (plain + sum) % fletcher_modulus;
  }
  if (count % 2 != 0) {
    plain += bytes[count - 1] << 8;
    running += plain;
  }
  return {plain % fletcher_modulus, running % fletcher_modulus};
}

}  // namespace

void require_sound(bool is_sound) {
  if (!is_sound) fail(Status::bad_data, "a block is damaged or missing");
}

Stream bytes_in(const ByteFile& file, Range place) {
  return std::make_unique<FileBytes>(file, place);
}

Stream bytes_in(Buffer buffer, Index count) {
  return std::make_unique<HeldBytes>(Bytes{std::move(buffer), count});
}

Stream inflated(Stream packed) { return std::make_unique<Inflater>(std::move(packed)); }

Stream unshuffled(Cpu& cpu, Stream shuffled, DType type, Index max_bytes) {
  return std::make_unique<HeldBytes>(Bytes::all_of(cpu, *shuffled, max_bytes), type);
}

Stream without_checksum(Cpu& cpu, Stream summed, Index max_bytes) {
  Bytes all = Bytes::all_of(cpu, *summed, max_bytes);
  all.count -= 4;
  require_sound(all.count >= 0);
  const auto* bytes = all.buffer.data<std::uint8_t>();
  const auto stated = [&](Index at) -> std::uint64_t {
    return (bytes[all.count + at] | bytes[all.count + at + 1] << 8) % fletcher_modulus;
  };
  require_sound(fletcher_sums(bytes, all.count) == std::array{stated(0), stated(2)});
  return std::make_unique<HeldBytes>(std::move(all));
}

void weave_planes(const std::byte* first_plane, Index plane_step, DType type, Index count,
                  std::byte* into) {
  dispatch_any(type, [&]<class T>(T) { weave<sizeof(T)>(first_plane, plane_step, count, into); });
}

}  // namespace ckn::gdal_io
