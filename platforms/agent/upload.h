// Receives an image into the start of the arena. Neighbouring test cases have much in common, so
// the host may have earlier images kept, and copy from them in place of sending those bytes again.
//
// The kept bytes lie in memory that the next program may use, and the new image may grow over
// them. The host allows for both: it knows what it has overwritten, and the greeting's sums tell
// it what a program has. The board checks only that every access stays inside the arena. The
// image's own CRC is the last check. docs/link.md specifies the pieces.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "vm/bytes.h"

namespace hh::agent {

class Upload {
 public:
  // The most bytes that are kept, which bounds the work of a greeting.
  static constexpr std::size_t kMostKept = 32768;

  // `arena` is aligned for 32-bit words, unless only plain pieces are taken.
  explicit Upload(std::span<std::uint8_t> arena) : arena_(arena) {}

  // The sums by which the host recognises the last image, and what was kept before it.
  std::uint32_t SumOfPrevious() const;
  std::uint32_t SumOfKept() const;

  // `length` must fit the arena. The pieces are plain, unless `Keep` follows.
  void Begin(std::size_t length);
  // Follows what a load request holds after its sizes: how much to keep, and then packed pieces.
  bool Keep(Bytes request);
  // Follows the pieces of one request. Returns false at one that reaches out of bounds.
  bool Take(Bytes pieces);

  Bytes received() const { return arena_.first(received_); }

 private:
  std::size_t Top() const;
  std::uint8_t Behind(std::size_t distance) const;

  // An emulator's debug port finds these three by their values, and writes `received_`.
  std::span<std::uint8_t> arena_;
  std::size_t length_ = 0;
  std::size_t received_ = 0;

  std::uint16_t kept_ = 0;
  std::uint16_t distance_ = 0;    // From the next byte back to its source. At most `Top()`.
  std::uint16_t difference_ = 0;  // What the last change added to its source.
  bool is_packed_ = false;
};

}  // namespace hh::agent
