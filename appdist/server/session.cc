// Authenticates each message, rejects replays, applies the rate limits, and passes it to a service.
#include <unistd.h>

#include <ctime>
#include <stdexcept>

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
  kQuotaUntil,
  kMustEncrypt
};

Row FindUnit(Database& database, const Fields& header, bool is_hello) {
  return database.Query(
      "SELECT id, serial, secret, epoch, nonce, sequence, rate_until, quota_until, is_encrypted"
      " FROM units WHERE (serial = ? OR id = ?) AND NOT is_revoked",
      {is_hello ? Argument(header.Text(kSerial)) : Argument(),
       is_hello ? Argument() : Argument(header.Integer(kUnit))});
}

// Detects that the database was restored from a backup. Either the unit has skipped sequence
// numbers, so it got replies that the database does not record, or its `row` has changed since it
// was read before this transaction. The unit is then marked as unsure until it restarts, since it
// reports its status only then.
void DetectRestore(Database& database, const Request& request, const Row& row, bool has_skipped) {
  database.Execute(
      "UPDATE units SET is_unsure = 1, is_application = ?"
      " WHERE id = ? AND (? OR epoch != ? OR sequence != ?)",
      {std::int64_t{request.format == kChunk ? 0 : 1}, request.unit,
       std::int64_t{has_skipped ? 1 : 0}, row[kLastEpoch].number, row[kLastSequence].number});
}

Message Serve(Database& database, const Request& request) {
  if (request.is_new && (request.format == kBoot || request.format == kStart))
    RecordStatus(database, request);
  if (request.format == kBoot) return OfferImage(database, request);
  return request.format == kChunk ? ServeChunk(database, request)
                                  : ServeApplication(database, request);
}

// The cipher's nonce is derived from the header, and must never be reused. The same request may be
// answered twice with different payloads, even across a restore, so a random salt makes each header
// unique. The server's time is added only to replies without a payload, which have room for it.
std::string SealReply(const Session& session, Message reply, bool is_encrypted) {
  if (!is_encrypted) return SealUnencrypted(session, Side::kServer, reply);
  std::string salt(kSaltBytes, 0);
  if (getentropy(salt.data(), salt.size()) != 0) throw std::runtime_error("no random bytes");
  reply.header[kSalt] = salt;
  if (reply.payload.empty()) reply.header[kTime] = static_cast<std::int32_t>(std::time(nullptr));
  return Seal(session, Side::kServer, reply);
}

// Answers an authentic message from the unit of `row`.
Answer RespondInSession(Database& database, const Row& row, const Session& session, Request request,
                        std::size_t size, const RateLimit& quota) {
  const Fields& header = request.message.header;
  const auto unit = static_cast<std::int32_t>(request.unit);
  const std::string& serial = row[kSerialText].text;
  const auto known_epoch = static_cast<std::int32_t>(row[kLastEpoch].number);

  // Anyone can replay a hello, so it changes no state. The new epoch begins only with the first
  // message that uses it.
  if (request.format == kHello) {
    const Message welcome{{{kUnit, unit}, {kSerial, serial}, {kEpoch, known_epoch + 1}}};
    return {SealReply(session, welcome, request.is_encrypted)};
  }
  const std::int32_t epoch = header.Integer(kEpoch).value_or(0);
  const std::int32_t sequence = header.Integer(kSequence).value_or(0);
  const bool begins = epoch == known_epoch + 1;
  Message reply{{{kNotice, kStale}}};
  if (begins || (epoch == known_epoch && session.nonce == row[kLastNonce].text)) {
    const std::int64_t latest = begins ? 0 : row[kLastSequence].number;
    if (sequence < latest || sequence < 1)
      return {.ignore_reason = "an old message from " + serial};
    request.is_new = sequence > latest;
    if (request.is_new) {
      const auto stored =
          static_cast<std::int64_t>(request.format >= kFirstOfApplications ? size : 0);
      const auto rate_until = kMessageRate.Consume(1, row[kRateUntil].number);
      const auto quota_until = quota.Consume(stored, row[kQuotaUntil].number);
      if (!rate_until) return {.ignore_reason = serial + ", which is over its rate"};
      if (!quota_until) return {.ignore_reason = serial + ", which is over its quota"};
      DetectRestore(database, request, row, sequence > latest + 1);
      // A unit that has once encrypted must do so from then on.
      database.Execute(
          "UPDATE units SET epoch = ?, nonce = ?, sequence = ?, contact = unixepoch(),"
          " rate_until = ?, quota_until = ?, is_encrypted = max(is_encrypted, ?) WHERE id = ?",
          {std::int64_t{epoch}, Blob{std::string(session.nonce)}, std::int64_t{sequence},
           rate_until, quota_until, std::int64_t{request.is_encrypted ? 1 : 0}, request.unit});
    }
    reply = Serve(database, request);
  }
  reply.header.insert({{kUnit, unit}, {kAcknowledged, sequence}});
  return {SealReply(session, reply, request.is_encrypted)};
}

}  // namespace

Answer Respond(Database& database, std::string_view bytes, const RateLimit& quota) {
  const std::optional<Message> sealed = Decode(bytes);
  if (!sealed) return {.ignore_reason = "a malformed message"};
  const Fields& header = sealed->header;
  const std::int32_t format = header.Integer(kFormat).value_or(kPoll);
  const Row row = FindUnit(database, header, format == kHello);
  if (row.empty()) {
    const std::string id = "id " + std::to_string(header.Integer(kUnit).value_or(0));
    return {.ignore_reason = "a message from a unit that is not enrolled, or is revoked: " +
                             header.Text(kSerial).value_or(id).substr(0, 24)};
  }
  const std::string& serial = row[kSerialText].text;
  const std::string nonce = header.Text(kNonce).value_or("");
  const Session session{row[kSecret].text, nonce};
  const bool is_encrypted = header.contains(kSealed);
  const std::optional<Message> message =
      (is_encrypted ? Open : OpenUnencrypted)(session, Side::kUnit, *sealed);
  if (!message) return {.ignore_reason = "a wrong seal in the name of " + serial};
  if (!is_encrypted && row[kMustEncrypt].number != 0) {
    return {.ignore_reason =
                "an unencrypted message from " + serial +
                ", which must encrypt; was it flashed with an older release than it was"
                " enrolled with?"};
  }
  const Request request{row[kId].number, row[kSecret].text, format, *message, is_encrypted, false};
  return RespondInSession(database, row, session, request, bytes.size(), quota);
}

}  // namespace hh::server
