// The two services, which share one port, one database and each unit's session.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "appdist/server/allowance.h"
#include "appdist/server/database.h"
#include "appdist/sparrow/seal.h"

namespace hh::server {

// Sealed by a unit, and the latest of its session.
struct Request {
  std::int64_t unit;
  std::string secret;
  std::int32_t format;
  const sparrow::Message& message;
  bool is_encrypted;
  bool is_new;  // If not, it is answered again and changes nothing.
};

// In status.cc.
void NoteStatus(Database& database, const Request& request);
void NoteHealthy(Database& database, std::int64_t unit);

// In distribution.cc.
sparrow::Message OfferImage(Database& database, const Request& request);
sparrow::Message GiveChunk(Database& database, const Request& request);
bool HasUpdate(Database& database, std::int64_t unit);

// In rollouts.cc. Halts, widens or ends each roll-out that is running.
void AdvanceRollouts(Database& database);

// In application.cc.
sparrow::Message ServeApplication(Database& database, const Request& request);

struct Answer {
  std::string reply{};
  std::string objection{};  // Why there is none.
};

// In session.cc. A reply may be sent only when the database has committed.
Answer Respond(Database& database, std::string_view bytes, const Allowance& quota);

}  // namespace hh::server
