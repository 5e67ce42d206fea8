#include "platforms/agent/link.h"

#include <optional>
#include <utility>

#include "platforms/port/port.h"

namespace hh::agent {

Message Link::Await() {
  while (true) {
    const std::optional<Message> request = decoder_.Feed(port::Receive());
    if (!request || (request->type & kFromBoard) != 0) continue;
    const bool is_known = in_session_ && request->nonce == nonce_;
    if (is_known ? request->sequence == static_cast<std::uint16_t>(sequence_ + 1)
                 : request->type == static_cast<std::uint8_t>(Request::kHello)) {
      in_session_ = true;
      nonce_ = request->nonce;
      sequence_ = request->sequence;
      sent_ = {};
      return *request;
    }
    if (!is_known) {
      // The request belongs to an unknown session. This reply tells the host that the board has
      // rebooted.
      std::array<std::uint8_t, kFrameOverhead> stranger{};
      port::Send(EncodeFrame(stranger, static_cast<std::uint8_t>(Record::kStranger), request->nonce,
                             request->sequence, 0));
    } else if (request->sequence == sequence_) {
      port::Send(sent_);
    }
  }
}

void Link::Put(std::uint32_t number, std::size_t size) {
  WriteLittle(&buffer_[kBodyOffset + body_size_], size, number);
  body_size_ += size;
}

void Link::Put(Bytes bytes) {
  for (const std::uint8_t byte : bytes) buffer_[kBodyOffset + body_size_++] = byte;
}

void Link::Reply(Record record) {
  sent_ = EncodeFrame(buffer_, static_cast<std::uint8_t>(record), nonce_, sequence_,
                      std::exchange(body_size_, 0));
  port::Send(sent_);
}

}  // namespace hh::agent
