// Fuzzes Sparrow's framing and decoding, and then the server. Each decoded message is sealed with
// the unit's real key, so that it passes authentication and reaches the services.
#include <cstdlib>
#include <fstream>
#include <string>

#include "appdist/server/services.h"

namespace {

using namespace hh::sparrow;

constexpr hh::server::RateLimit kQuota = hh::server::MeasurementQuota(1);

// The unit's key is all zeros.
constexpr const char* kRows = R"(
  INSERT INTO units (serial, secret, board, group_name, interpreter, running, is_encrypted)
  VALUES ('a', X'66687AADF862BD776C8FC18B8E9F8E20089714856EE233B3902A591D0D5F2925', 'b', 'g', '3.0.0', 1, 0);
  INSERT INTO builds (application, number, labels) VALUES ('app', 1, '{}'), ('app', 2, '{}');
  INSERT INTO images SELECT id, 'b', '3.0.0', 0, '', zeroblob(32), zeroblob(24), '' FROM builds;
  INSERT INTO assignments (offer, unit, build, trial_seconds) SELECT id, 1, id, 600 FROM builds;
  INSERT INTO queue (unit, format, fields) VALUES (1, 16, '{"1": 2}');
)";

hh::server::Database& Fleet() {
  static hh::server::Database fleet = [] {
    constexpr const char* kInMemory = "file:/fuzz?vfs=memdb";
    sqlite3_config(SQLITE_CONFIG_URI, 1);
    std::ifstream file("appdist/admin/schema.sql");
    const std::string sql = std::string(std::istreambuf_iterator<char>(file), {}) + kRows;
    static sqlite3* maker = nullptr;
    sqlite3_open(kInMemory, &maker);
    if (sqlite3_exec(maker, sql.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) std::abort();
    return hh::server::Database(kInMemory);
  }();
  return fleet;
}

void Check(const std::string& bytes) {
  static const std::string kSecret = Sha256(std::string(32, 0));
  std::optional<Message> message = Decode(bytes);
  if (!message) return;
  if (Encode(*message) != bytes || FrameDecoder().Feed(Frame(bytes)) != std::vector{bytes})
    std::abort();
  if (!hh::server::Respond(Fleet(), bytes, kQuota).reply.empty()) std::abort();
  const bool is_encrypted = message->header.erase(kHmac) == 0;
  message->header.erase(kSealed);
  const std::string nonce = message->header.Text(kNonce).value_or("");
  const Session session{kSecret, nonce};
  const std::string request =
      (is_encrypted ? Seal : SealUnencrypted)(session, Side::kUnit, *message);
  const std::string reply = hh::server::Respond(Fleet(), request, kQuota).reply;
  const auto open = is_encrypted ? Open : OpenUnencrypted;
  if (!reply.empty() && !open(session, Side::kServer, Decode(reply).value_or(Message{})))
    std::abort();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  for (const std::string& message :
       FrameDecoder().Feed({reinterpret_cast<const char*>(data), size}))
    Check(message);
  Fleet().RollBack();
  return 0;
}
