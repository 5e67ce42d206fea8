// Receives an image into the start of the arena. The host sends it as pieces, each of which is
// literal bytes or a copy of earlier ones. Consecutive test cases share much code, so the host can
// ask the board to keep earlier images, and copy from those instead of sending the bytes again.
//
// The kept bytes are not protected: the next program may overwrite them, and so may the new image
// as it grows. The host deals with both. It knows what its own image overwrote, and the checksums
// in the greeting tell it whether a program changed anything. The board only checks that every
// access stays inside the arena, and finally checks the image's CRC. docs/link.md specifies the
// pieces.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "vm/bytes.h"

namespace hh::agent {

class Upload {
 public:
  // The limit on kept bytes. It bounds the time needed to checksum them for a greeting.
  static constexpr std::size_t kMaxKept = 32768;

  // `arena` must be aligned for 32-bit words, unless only plain pieces are used.
  explicit Upload(std::span<std::uint8_t> arena) : arena_(arena) {}

  // Checksums of the last image and of the kept bytes. They tell the host whether these are intact.
  std::uint32_t SumOfPrevious() const;
  std::uint32_t SumOfKept() const;

  // Starts an upload of `length` bytes, which must fit in the arena. It expects plain pieces,
  // unless `BeginPacked` is called next.
  void Begin(std::size_t length);
  // Switches to packed pieces. `request` is the part of a Load request after the sizes: how much to
  // keep, and then the first pieces. Returns false if it is invalid.
  bool BeginPacked(Bytes request);
  // Applies the pieces of one request. Returns false if a piece is invalid or reaches out of
  // bounds.
  bool AddPieces(Bytes pieces);

  Bytes received() const { return arena_.first(received_); }

 private:
  std::size_t KeptEnd() const;
  std::uint8_t ByteAtDistance(std::size_t distance) const;

  // Keep these three members together and in this order. To load an image through an emulator's
  // debug port, the host searches RAM for their values and then writes `received_`.
  std::span<std::uint8_t> arena_;
  std::size_t length_ = 0;
  std::size_t received_ = 0;

  std::uint16_t kept_ = 0;
  std::uint16_t distance_ = 0;    // How far back a copy reads. At most `KeptEnd()`.
  std::uint16_t difference_ = 0;  // What the last change added to its source.
  bool is_packed_ = false;
};

}  // namespace hh::agent
