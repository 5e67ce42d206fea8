// The request loop that all test firmware shares. It greets the host and receives an upload, which
// is an image for the agent and a plan for a GoogleTest program. docs/link.md has the protocol.
#pragma once

#include "platforms/agent/link.h"
#include "platforms/agent/upload.h"

namespace hh::agent {

// Answers requests until an upload is complete and the host has sent Next to start it. The caller
// must then reply to that request. `firmware` provides the steps that differ:
//
//   void SendGreeting()            Replies to Hello.
//   bool BeginUpload(Bytes body)   Replies to Load, and returns whether it has begun `upload`.
//   bool FinishUpload(Bytes body)  Gets the body of Next, and returns whether the upload can run.
//   bool SelectFlatProfile()       Handles CountFlat, and returns false if it has no profiler.
//
// This is a template, and forced inline, because virtual functions would cost flash and RAM.
template <typename Firmware>
[[gnu::always_inline]] inline void AwaitUpload(Link& link, Upload& upload, Firmware& firmware) {
  bool is_loading = false;
  while (true) {
    const Message message = link.Await();
    bool is_accepted = false;  // A request of an unknown type is ignored.
    switch (static_cast<Request>(message.type)) {
      case Request::kHello:
        is_loading = false;
        firmware.SendGreeting();
        continue;
      case Request::kLoad:
        is_loading = firmware.BeginUpload(message.body);
        continue;
      case Request::kData:
        is_accepted = is_loading && upload.AddPieces(message.body);
        break;
      case Request::kNext:
        if (is_loading && firmware.FinishUpload(message.body)) return;
        is_loading = false;
        break;
      case Request::kCountFlat:
        is_accepted = firmware.SelectFlatProfile();
        break;
    }
    link.Reply(is_accepted ? Record::kAccepted : Record::kIgnored);
  }
}

}  // namespace hh::agent
