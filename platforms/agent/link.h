// The board's end of the link. The board sends only in reply to a request. It keeps its last reply,
// and sends that again if the host repeats the request. The host does all the retrying, so the
// board needs no timers and sends nothing at boot.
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
  // Waits for the next new request. Meanwhile it answers repeated requests and those of unknown
  // sessions, and drops damaged frames.
  Message Await();

  // These append to the body of the reply, which `Reply` then sends. Numbers are little-endian.
  void Put(std::uint32_t number, std::size_t size);
  void Put(Bytes bytes);
  std::size_t size() const { return body_size_; }
  std::size_t room() const { return kFrameCapacity - kFrameOverhead - body_size_; }

  void Reply(Record record);
  bool has_pending_request() const { return in_session_ && sent_.empty(); }

  // Sends `record`, and waits until the host asks for the next one. Returns false if the host
  // starts a new session instead. This function and the next are forced inline, to save flash.
  [[gnu::always_inline]] bool Report(Record record) {
    Request request{};
    do {
      Reply(std::exchange(record, Record::kIgnored));
      request = static_cast<Request>(Await().type);
    } while (request != Request::kNext && request != Request::kHello);
    return request != Request::kHello;
  }

  // Appends the greeting's fields that are common to all revisions of the link. The size and CRC of
  // the previous image are 0, so the host sends no plain pieces that copy from it. `window` must be
  // at most `kFrameCapacity`.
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
