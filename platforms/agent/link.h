// The board's end of the link. It speaks only in reply, and keeps its last record to send again if
// the request comes again, so it needs no timers and no banner at boot.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "platforms/agent/frame.h"
#include "platforms/agent/protocol.h"
#include "vm/configuration.h"

namespace hh::agent {

inline constexpr std::size_t kBuildIdBytes = 8;

class Link {
 public:
  // Waits for a request that has not been answered yet, dealing with all else on the way.
  Message Await();

  // The body of the reply to that request.
  void Put(std::uint32_t number, std::size_t size);
  void Put(Bytes bytes);
  std::size_t size() const { return body_size_; }
  std::size_t room() const { return kFrameCapacity - kFrameOverhead - body_size_; }

  void Reply(Record record);
  bool owes_reply() const { return in_session_ && sent_.empty(); }

  // These two are inlined to save flash.
  // Replies, and waits until the host asks for the next record. False if it starts afresh instead.
  [[gnu::always_inline]] bool Report(Record record) {
    Request request{};
    do {
      Reply(std::exchange(record, Record::kIgnored));
      request = static_cast<Request>(Await().type);
    } while (request != Request::kNext && request != Request::kHello);
    return request != Request::kHello;
  }

  // Puts the fields that every revision's greeting has. It offers no previous image to plain
  // pieces. `window` is at most `kFrameCapacity`.
  [[gnu::always_inline]] void PutGreeting(std::uint8_t revision, const Configuration& configuration,
                                          std::size_t free_bytes, std::size_t window,
                                          const Bytes& build_id) {
    const auto& [major, minor, patch] = configuration.version;
    const std::array<std::size_t, 10> fields{revision,   major,  minor, patch, configuration.seed,
                                             free_bytes, window, 0,     0,     build_id.size()};
    static constexpr std::array<std::uint8_t, 10> kWidths{1, 2, 2, 2, 4, 4, 2, 2, 4, 1};
    for (std::size_t i = 0; i < fields.size(); ++i) Put(fields[i], kWidths[i]);
    Put(build_id);
  }

 private:
  std::size_t body_size_ = 0;
  Bytes sent_;
  std::uint32_t nonce_ = 0;
  std::uint16_t sequence_ = 0;
  bool in_session_ = false;
  // The buffers come last, because Thumb code reaches small offsets with shorter instructions.
  std::array<std::uint8_t, kFrameCapacity> buffer_{};
  FrameDecoder decoder_;
};

}  // namespace hh::agent
