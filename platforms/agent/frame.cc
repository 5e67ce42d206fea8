#include "platforms/agent/frame.h"

#include <utility>

namespace hh::agent {
namespace {

constexpr std::size_t kCrcSize = 4;
constexpr std::size_t kHeadSize = 7;

}  // namespace

// Consistent Overhead Byte Stuffing (COBS) is simple here, because a message is shorter than 254
// bytes: each zero is replaced by the distance to the next zero.
Bytes EncodeFrame(std::span<std::uint8_t> buffer, std::uint8_t type, std::uint32_t nonce,
                  std::uint16_t sequence, std::size_t body_size) {
  const std::span<std::uint8_t> frame = buffer.first(kFrameOverhead + body_size);
  frame[0] = frame[1] = frame.back() = 0;
  frame[2] = type;
  WriteLittle(&frame[3], 4, nonce);
  WriteLittle(&frame[7], 2, sequence);
  WriteLittle(&frame[kBodyOffset + body_size], kCrcSize,
              Crc32(frame.subspan(2, kHeadSize + body_size)));
  for (std::size_t zero = 1, at = 2; at < frame.size(); ++at) {
    if (frame[at] != 0) continue;
    frame[zero] = at - zero;
    zero = at;
  }
  return frame;
}

std::optional<Message> FrameDecoder::Feed(std::uint8_t byte) {
  if (byte != 0) {
    if (size_ < buffer_.size()) buffer_[size_++] = byte;
    return std::nullopt;
  }
  const std::size_t size = std::exchange(size_, 0);
  if (size < 1 + kHeadSize + kCrcSize || size == buffer_.size()) return std::nullopt;
  std::size_t zero = 0;
  while (zero < size) {
    const std::size_t distance = std::exchange(buffer_[zero], 0);
    zero += distance;
  }
  const Bytes message = Bytes(buffer_).subspan(1, size - 1 - kCrcSize);
  if (zero != size || Crc32(message) != Read32(&buffer_[size - kCrcSize])) return std::nullopt;
  return Message{message[0], Read32(&message[1]), static_cast<std::uint16_t>(Read16(&message[5])),
                 message.subspan(kHeadSize)};
}

}  // namespace hh::agent
