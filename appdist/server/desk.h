// Answers messages from any line, and holds the replies back until what they acknowledge is on
// disk.
#pragma once

#include <ctime>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "appdist/server/allowance.h"
#include "appdist/server/database.h"

namespace hh::server {

class Desk {
 public:
  using Sender = std::function<void(const std::string&)>;

  // `ask_for_flush` must have `Flush` called soon, but not at once: replies share one commit.
  Desk(const std::string& path, Allowance quota, std::function<void()> ask_for_flush)
      : database_(path), quota_(quota), ask_for_flush_(std::move(ask_for_flush)) {}

  // Returns whether it was a unit's own.
  bool Take(std::string_view message, Sender sender);
  void Flush();
  // Call it about once a second.
  void TendRollouts();
  // Writes at most ten lines a second.
  void Log(std::string_view text);

 private:
  void GiveUp(const std::exception& error);

  Database database_;
  Allowance quota_;
  std::function<void()> ask_for_flush_;
  std::vector<std::pair<Sender, std::string>> replies_;
  std::time_t second_ = 0;
  int lines_ = 0;
};

}  // namespace hh::server
