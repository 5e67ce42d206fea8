// The board's end of the link for a GoogleTest program. In place of an image the host sends a plan,
// and the whole program then runs once. The server uses no heap and needs no constructor to run.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "platforms/agent/link.h"
#include "platforms/google_test/events.h"

namespace hh::google_test {

class Server {
 public:
  // Returns when the host has sent a plan and has been told that the program begins.
  void AwaitPlan();
  bool IsLeftOut(std::uint32_t index) const;

  void Send(Event event, Text text = {});
  // Sends bytes that are events already, or parts of them.
  void Forward(std::string_view events);
  // Keeps the end of what the program prints, for `Finish` to send.
  void Keep(std::string_view printed);

  void RestartClock();
  // Sends a heartbeat if one is due. Returns false when the program's time is over.
  bool Beat();

  // Sends the last event of a run.
  void Finish(Event event, Text text = {});
  // Whether the host has begun a new session, so that the run must stop.
  bool is_abandoned() const { return is_abandoned_; }

 private:
  void Greet();
  void Put(std::string_view bytes);
  void Report(agent::Record record);
  std::uint32_t Now() const;

  agent::Link link_;
  std::array<std::uint8_t, 1024> plan_{};
  std::size_t plan_size_ = 0;
  std::array<char, 1024> printed_{};
  std::uint64_t printed_count_ = 0;
  std::uint32_t last_beat_ = 0;
  std::uint32_t milliseconds_run_ = 0;
  std::uint32_t time_waiting_for_host_ = 0;
  bool is_abandoned_ = false;
};

}  // namespace hh::google_test
