// Decides whether a message is a unit's own and is fresh.
#include "appdist/server/services.h"

namespace hh::server {
namespace {

using namespace sparrow;

enum UnitColumn : std::uint8_t {
  kId,
  kSerialText,
  kSecret,
  kLastEpoch,
  kLastNonce,
  kLastSequence,
  kRateUntil,
  kQuotaUntil
};

Row FindUnit(Database& database, const Fields& header, bool is_hello) {
  return database.Ask(
      "SELECT id, serial, secret, epoch, nonce, sequence, rate_until, quota_until FROM units"
      " WHERE (serial = ? OR id = ?) AND NOT is_revoked",
      {is_hello ? Argument(header.Text(kSerial)) : Argument(),
       is_hello ? Argument() : Argument(header.Integer(kUnit))});
}

// The database has been restored if the unit has had answers that it does not know of, or if it no
// longer has the `row` that was read before this transaction. Only a restart makes the unit tell
// its status again.
void NoteAnyGap(Database& database, const Request& request, const Row& row, bool has_skipped) {
  database.Change(
      "UPDATE units SET is_unsure = 1, is_application = ?"
      " WHERE id = ? AND (? OR epoch != ? OR sequence != ?)",
      {std::int64_t{request.format == kChunk ? 0 : 1}, request.unit,
       std::int64_t{has_skipped ? 1 : 0}, row[kLastEpoch].number, row[kLastSequence].number});
}

Message Serve(Database& database, const Request& request) {
  if (request.is_new && (request.format == kBoot || request.format == kStart))
    NoteStatus(database, request);
  if (request.format == kBoot) return OfferImage(database, request);
  return request.format == kChunk ? GiveChunk(database, request)
                                  : ServeApplication(database, request);
}

}  // namespace

Answer Respond(Database& database, std::string_view bytes, const Allowance& quota) {
  const std::optional<Message> message = Decode(bytes);
  if (!message) return {.objection = "a malformed message"};
  const Fields& header = message->header;
  const std::int32_t format = header.Integer(kFormat).value_or(kPoll);
  const Row row = FindUnit(database, header, format == kHello);
  if (row.empty()) {
    const std::string id = "id " + std::to_string(header.Integer(kUnit).value_or(0));
    return {.objection = "a message from a unit that is not enrolled, or is revoked: " +
                         header.Text(kSerial).value_or(id).substr(0, 24)};
  }
  const auto unit = static_cast<std::int32_t>(row[kId].number);
  const std::string& serial = row[kSerialText].text;
  const std::string& secret = row[kSecret].text;
  const auto known_epoch = static_cast<std::int32_t>(row[kLastEpoch].number);
  const std::string nonce = header.Text(kNonce).value_or("");
  if (!IsSealed(secret, Side::kUnit, nonce, bytes))
    return {.objection = "a wrong seal in the name of " + serial};

  // Anyone can replay a hello, so it changes nothing. The epoch begins when it is first used.
  if (format == kHello) {
    return {Seal(secret, Side::kServer, nonce,
                 {{{kUnit, unit}, {kSerial, serial}, {kEpoch, known_epoch + 1}}})};
  }
  const std::int32_t epoch = header.Integer(kEpoch).value_or(0);
  const std::int32_t sequence = header.Integer(kSequence).value_or(0);
  const bool begins = epoch == known_epoch + 1;
  Message reply{{{kNotice, kStale}}};
  if (begins || (epoch == known_epoch && nonce == row[kLastNonce].text)) {
    const std::int64_t latest = begins ? 0 : row[kLastSequence].number;
    if (sequence < latest || sequence < 1) return {.objection = "an old message from " + serial};
    const Request request{unit, secret, format, *message, sequence > latest};
    if (request.is_new) {
      const auto stored =
          static_cast<std::int64_t>(format >= kFirstOfApplications ? bytes.size() : 0);
      const auto rate_until = kMessages.Spend(1, row[kRateUntil].number);
      const auto quota_until = quota.Spend(stored, row[kQuotaUntil].number);
      if (!rate_until) return {.objection = serial + ", which is over its rate"};
      if (!quota_until) return {.objection = serial + ", which is over its quota"};
      NoteAnyGap(database, request, row, sequence > latest + 1);
      database.Change(
          "UPDATE units SET epoch = ?, nonce = ?, sequence = ?, contact = unixepoch(),"
          " rate_until = ?, quota_until = ? WHERE id = ?",
          {std::int64_t{epoch}, Blob{nonce}, std::int64_t{sequence}, rate_until, quota_until,
           request.unit});
    }
    reply = Serve(database, request);
  }
  reply.header.insert({{kUnit, unit}, {kAcknowledged, sequence}});
  return {Seal(secret, Side::kServer, nonce, reply)};
}

}  // namespace hh::server
