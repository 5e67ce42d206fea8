#include "platforms/agent/upload.h"

#include <algorithm>
#include <array>
#include <memory>

namespace hh::agent {
namespace {

constexpr std::size_t kWord = 4;

// The kind of a packed piece, from the top three bits of its first byte. The low five bits are a
// count, or the start of an operand.
enum Kind : std::uint8_t {
  kLiteral,
  kCopy,
  kCopyAndSetByte,
  kCopyAndSetTwoBytes,
  kCopyAndAdd,
  kSeekAndCopy,
  kSeek,
  kShortCopy,
};
constexpr std::array<std::uint8_t, 8> kOperandBytes{0, 0, 1, 2, 0, 2, 1, 1};
constexpr std::array<std::uint8_t, 8> kChangedBytes{0, 0, 1, 2, 2, 0, 0, 0};
constexpr std::size_t kLongCount = 31;  // The next byte is added to this count.

// `Sum` and `Move` work on whole words for speed. They run for every test case, over much more
// memory than its image takes.
[[gnu::noinline]] std::uint32_t Sum(const std::uint8_t* words, std::size_t size) {
  std::uint32_t sum = size;
  for (const std::uint8_t* const end = words + size; words != end; words += kWord) {
    sum += Read32(std::assume_aligned<kWord>(words));
  }
  return sum;
}

[[gnu::noinline]] void Move(std::uint8_t* to, const std::uint8_t* from, std::size_t size) {
  for (std::size_t done = 0; done < size; done += kWord) {
    const std::size_t at = to < from ? done : size - kWord - done;
    __builtin_memcpy(std::assume_aligned<kWord>(to + at), std::assume_aligned<kWord>(from + at),
                     kWord);
  }
}

}  // namespace

// The offset in the arena at which the kept images end. If they are to survive the next program,
// they must stay below the collector's side tables, which every collection overwrites.
std::size_t Upload::KeptEnd() const {
  return kept_ == 0 ? arena_.size() / kWord * kWord : arena_.size() / 64 * 60;
}

std::uint32_t Upload::SumOfPrevious() const {
  return Sum(arena_.data(), std::min(received_, kMaxKept) / kWord * kWord);
}

std::uint32_t Upload::SumOfKept() const { return Sum(arena_.data() + KeptEnd() - kept_, kept_); }

void Upload::Begin(std::size_t length) {
  length_ = length;
  received_ = kept_ = distance_ = difference_ = 0;
  is_packed_ = false;
}

bool Upload::BeginPacked(Bytes request) {
  if (request.size() < 4) return false;
  const std::size_t previous = Read16(request.data());
  const std::size_t kept = Read16(&request[2]);
  kept_ = kept;
  if ((previous | kept) % kWord != 0 || std::max(previous, kept) > std::min(KeptEnd(), kMaxKept)) {
    kept_ = 0;
    return false;
  }
  std::uint8_t* const end = arena_.data() + KeptEnd();
  if (kept > previous) Move(end - kept, end - kept + previous, kept - previous);
  Move(end - previous, arena_.data(), previous);
  distance_ = previous;
  is_packed_ = true;
  return AddPieces(request.subspan(4));
}

// The byte that lies `distance` before the next one to be written. The kept bytes are addressed as
// if they came directly before the image.
std::uint8_t Upload::ByteAtDistance(std::size_t distance) const {
  return arena_[received_ - distance + (distance > received_ ? KeptEnd() : 0)];
}

bool Upload::AddPieces(Bytes pieces) {
  for (std::size_t at = 0; at < pieces.size();) {
    const std::uint8_t first = pieces[at++];
    std::size_t kind = kLiteral;
    std::size_t count = first + 1;
    if (is_packed_) {
      kind = first >> 5;
      count = first & 31;
      if (count == kLongCount && kind < kSeek) {
        if (at == pieces.size()) return false;
        count += pieces[at++];
      }
    } else if (first >= 0x80) {
      return false;  // A plain piece may not copy, because the greeting offered no previous image.
    }

    const std::size_t operand_size = kind == kLiteral ? count : kOperandBytes[kind];
    if (operand_size > pieces.size() - at) return false;
    const std::uint8_t* operand = pieces.data() + at;
    at += operand_size;

    std::size_t distance = distance_;
    if (kind == kSeekAndCopy) {
      distance = Read16(operand);
    } else if (kind == kSeek) {
      distance = count << 8 | *operand;
      count = 0;
    } else if (kind == kShortCopy) {
      distance = (count & 7) << 8 | *operand;
      count = (count >> 3) + 3;
    }
    const std::size_t changed = kChangedBytes[kind];
    if (distance > KeptEnd() || count + changed > length_ - received_) return false;
    if (kind != kShortCopy) distance_ = distance;

    for (; count > 0; --count, ++received_) {
      arena_[received_] = kind == kLiteral ? *operand++ : ByteAtDistance(distance);
    }
    if (changed == 0) continue;
    // Each changed byte is its source plus a difference. `kCopyAndAdd` reuses the last difference.
    // The other kinds give the new bytes, from which the difference is computed for later pieces.
    std::uint32_t carried = difference_;
    std::uint32_t difference = 0;
    for (std::size_t i = 0; i < changed; ++i, ++received_, carried >>= 8) {
      const std::uint32_t source = ByteAtDistance(distance);
      carried += source;
      const std::uint8_t byte = kind == kCopyAndAdd ? carried : operand[i];
      difference += (byte - source) << 8 * i;
      arena_[received_] = byte;
    }
    difference_ = difference;
  }
  return true;
}

}  // namespace hh::agent
