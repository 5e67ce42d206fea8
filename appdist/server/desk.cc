#include "appdist/server/desk.h"

#include <algorithm>
#include <iostream>

#include "appdist/server/services.h"

namespace hh::server {

bool Desk::Take(std::string_view message, Sender sender) try {
  Answer answer = Respond(database_, message, quota_);
  if (answer.reply.empty()) {
    Log("ignored " + answer.objection);
    return false;
  }
  if (replies_.empty()) ask_for_flush_();
  replies_.emplace_back(std::move(sender), std::move(answer.reply));
  return true;
} catch (const std::exception& error) {
  GiveUp(error);
  return false;
}

void Desk::Flush() {
  try {
    database_.Commit();
  } catch (const std::exception& error) {
    GiveUp(error);
  }
  for (const auto& [send, reply] : std::exchange(replies_, {})) send(reply);
}

void Desk::TendRollouts() try {
  AdvanceRollouts(database_);
  Flush();
} catch (const std::exception& error) {
  GiveUp(error);
}

// No reply has been sent for anything since the last commit, so the units will send those messages
// again.
void Desk::GiveUp(const std::exception& error) {
  Log(std::string("the database failed: ") + error.what());
  replies_.clear();
  database_.RollBack();
}

void Desk::Log(std::string_view text) {
  constexpr int kMostLines = 10;
  const std::time_t now = std::time(nullptr);
  lines_ = std::exchange(second_, now) == now ? lines_ + 1 : 1;
  if (lines_ > kMostLines) return;
  std::string line = "sparrowd: " + std::string(text);
  std::replace_if(
      line.begin(), line.end(), [](char it) { return it < ' ' || it > '~'; }, '?');
  std::cerr << line + (lines_ == kMostLines ? "; no more of these this second\n" : "\n");
}

}  // namespace hh::server
