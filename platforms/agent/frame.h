// The framing of the link. A frame is a zero byte, then the message and its CRC-32 encoded with
// COBS, then another zero byte. The encoded part contains no zeros, so a receiver can always find
// the start of the next frame after noise.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "vm/bytes.h"

namespace hh::agent {

struct Message {
  std::uint8_t type;
  std::uint32_t nonce;
  std::uint16_t sequence;
  Bytes body;
};

inline constexpr std::size_t kBodyOffset = 9;
inline constexpr std::size_t kFrameOverhead = 14;
inline constexpr std::size_t kFrameCapacity = 128;

// Builds a frame in place, around the `body_size` bytes that already lie at `kBodyOffset` of
// `buffer`.
Bytes EncodeFrame(std::span<std::uint8_t> buffer, std::uint8_t type, std::uint32_t nonce,
                  std::uint16_t sequence, std::size_t body_size);

class FrameDecoder {
 public:
  // Returns a message when `byte` completes an intact frame. The body is valid until the next call.
  // All decoding happens at the end of a frame, so this is fast enough to poll a UART that has no
  // FIFO.
  std::optional<Message> Feed(std::uint8_t byte);

 private:
  std::array<std::uint8_t, kFrameCapacity> buffer_{};
  std::size_t size_ = 0;  // A full buffer means that the frame is too long.
};

}  // namespace hh::agent
