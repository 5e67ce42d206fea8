// Passes messages from every transport to the services. It holds the replies back until the
// database has committed, so that a unit never gets an acknowledgement for data that is not on
// disk.
#pragma once

#include <ctime>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "appdist/server/database.h"
#include "appdist/server/rate_limit.h"

namespace hh::server {

class Dispatcher {
 public:
  using Sender = std::function<void(const std::string&)>;

  // `schedule_flush` must arrange for `Flush` to be called soon, but not immediately. The delay
  // lets many messages share one commit.
  Dispatcher(const std::string& path, RateLimit quota, std::function<void()> schedule_flush)
      : database_(path), quota_(quota), schedule_flush_(std::move(schedule_flush)) {}

  // Handles one message, and queues its reply for `sender`. Returns false if the message was
  // ignored, for example because it is not authentic.
  bool Handle(std::string_view message, Sender sender);
  // Commits, and then sends the queued replies.
  void Flush();
  // Advances the running roll-outs. Call it about once a second.
  void UpdateRollouts();
  // Logs to standard error, at most ten lines a second.
  void Log(std::string_view text);

 private:
  void AbortTransaction(const std::exception& error);

  Database database_;
  RateLimit quota_;
  std::function<void()> schedule_flush_;
  std::vector<std::pair<Sender, std::string>> replies_;
  std::time_t current_second_ = 0;
  int lines_this_second_ = 0;
};

}  // namespace hh::server
