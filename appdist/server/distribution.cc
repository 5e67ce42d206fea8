// The distribution service. It offers each unit the image of its application that suits its
// interpreter, and sends that in chunks.
#include <algorithm>

#include "appdist/server/services.h"

namespace hh::server {
namespace {

using namespace sparrow;

constexpr std::int32_t kMaxChunkBytes = 1024;
constexpr std::size_t kMaxRefusalBytes = 72;  // So that it fits an SMS.

enum Column : std::uint8_t {
  kAssignedOffer,
  kTrial,
  kName,
  kInterpreter,
  kRuns,
  kFailedBefore,
  kImage,
  kSize,
  kDigest
};

Row Assigned(Database& database, std::int64_t unit) {
  return database.Query(
      "SELECT offer, trial_seconds, name, units.interpreter, running, failed, image,"
      " length(bytes), sha256"
      " FROM units JOIN assigned ON unit = units.id LEFT JOIN images ON images.rowid = image"
      " WHERE units.id = ?",
      {unit});
}

std::optional<std::string> RefusalReason(const Row& assigned) {
  if (assigned.empty()) return "no application is assigned";
  if (assigned[kImage].number == 0) {
    return "no image for " + assigned[kInterpreter].text + " with this seed in " +
           assigned[kName].text;
  }
  if (assigned[kFailedBefore].number == assigned[kAssignedOffer].number)
    return "the unit could not run " + assigned[kName].text;
  return std::nullopt;
}

Message Refusal(const std::string& why) {
  return {{{kFormat, kRefusal}}, {{kText, why.substr(0, kMaxRefusalBytes)}}};
}

}  // namespace

Message OfferImage(Database& database, const Request& request) {
  const Row assigned = Assigned(database, request.unit);
  const std::optional<std::string> refusal_reason = RefusalReason(assigned);
  if (request.is_new)
    database.Execute("UPDATE units SET refusal = ? WHERE id = ?", {refusal_reason, request.unit});
  if (refusal_reason) return Refusal(*refusal_reason);
  database.Execute(
      "UPDATE admitted SET was_offered = 1"
      " WHERE unit = ? AND rollout = (SELECT id FROM assignments WHERE offer = ?)",
      {request.unit, assigned[kAssignedOffer].number});
  const auto number = [&](Column column) {
    return static_cast<std::int32_t>(assigned[column].number);
  };
  return {{{kFormat, kBoot}},
          {{kOfferNumber, number(kAssignedOffer)},
           {kOfferSize, number(kSize)},
           {kOfferTag, ImageTag(request.secret, assigned[kDigest].text)},
           {kOfferTrialSeconds, number(kTrial)}}};
}

Message ServeChunk(Database& database, const Request& request) {
  const Fields& asked = request.message.payload;
  const Row assigned = Assigned(database, request.unit);
  if (RefusalReason(assigned) || assigned[kAssignedOffer].number != asked.Integer(kChunkOffer)) {
    return Refusal("the offer no longer stands");
  }
  const std::int64_t start = std::max(asked.Integer(kChunkStart).value_or(0), 0);
  const std::int64_t size = std::clamp(asked.Integer(kChunkSize).value_or(0), 0, kMaxChunkBytes);
  const Row chunk = database.Query("SELECT substr(bytes, ?, ?) FROM images WHERE rowid = ?",
                                   {start + 1, size, assigned[kImage].number});
  return {{{kFormat, kChunk}}, {{kText, chunk.at(0).text}}};
}

// A unit reports offer 0 if its program was not started by the bootstrap. Such a unit cannot
// install an update, so it is never told of one.
bool HasUpdate(Database& database, std::int64_t unit) {
  const Row assigned = Assigned(database, unit);
  return !RefusalReason(assigned) && assigned[kRuns].number != 0 &&
         assigned[kRuns].number != assigned[kAssignedOffer].number;
}

}  // namespace hh::server
