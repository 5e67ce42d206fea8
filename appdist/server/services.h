// The distribution service and the application service. They share one port, one database and each
// unit's session.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "appdist/server/database.h"
#include "appdist/server/rate_limit.h"
#include "appdist/sparrow/seal.h"

namespace hh::server {

// An authenticated message, which is the latest one of its unit's session.
struct Request {
  std::int64_t unit;
  std::string secret;
  std::int32_t format;
  const sparrow::Message& message;
  bool is_encrypted;
  bool is_new;  // False for a retransmission, which is answered again but changes nothing.
};

// In status.cc.
void RecordStatus(Database& database, const Request& request);
void RecordHealthy(Database& database, std::int64_t unit);

// In distribution.cc.
sparrow::Message OfferImage(Database& database, const Request& request);
sparrow::Message ServeChunk(Database& database, const Request& request);
bool HasUpdate(Database& database, std::int64_t unit);

// In rollouts.cc. Halts each running roll-out, finishes it or starts its next stage, as needed.
void AdvanceRollouts(Database& database);

// In application.cc.
sparrow::Message ServeApplication(Database& database, const Request& request);

struct Answer {
  std::string reply{};
  std::string ignore_reason{};  // If `reply` is empty, why the message was ignored.
};

// In session.cc. Handles one message. The reply must not be sent until the database has committed.
Answer Respond(Database& database, std::string_view bytes, const RateLimit& quota);

}  // namespace hh::server
