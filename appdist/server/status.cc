// Records the status that a unit reports, and rolls a unit back if it is in a crash loop.
#include <algorithm>
#include <regex>

#include "appdist/server/services.h"

namespace hh::server {
namespace {

using namespace sparrow;

constexpr std::int64_t kCrashLoopThreshold = 3;
constexpr std::int64_t kSecondsBetweenCrashes = 600;
constexpr std::size_t kMaxTextBytes = 80;

std::optional<std::string> Printable(std::optional<std::string> text) {
  if (!text) return text;
  text->resize(std::min(text->size(), kMaxTextBytes));
  std::replace_if(
      text->begin(), text->end(), [](char character) { return character < ' ' || character > '~'; },
      '?');
  return text;
}

// The reported interpreter version. Malformed text becomes 0.0.0, which was never released.
std::optional<std::string> Version(const Fields& status) {
  static const std::regex kShape(R"(((0|[1-9]\d{0,2})\.){2}(0|[1-9]\d{0,2}))");
  const std::optional<std::string> text = Printable(status.Text(kVersion));
  return !text || std::regex_match(*text, kShape) ? text : "0.0.0";
}

void RecordFailedOffer(Database& database, std::int64_t unit, std::int64_t offer) {
  database.Execute(
      "INSERT INTO outcomes (unit, build, failed) SELECT ?, build, id FROM assignments"
      " WHERE offer = ? ON CONFLICT DO UPDATE SET failed = max(failed, excluded.failed)",
      {unit, offer});
}

// Assigns the unit the last build that was healthy on it. Does nothing if there is none, or if the
// unit has already been assigned something other than `offer`.
void FallBack(Database& database, std::int64_t unit, std::int64_t offer) {
  const Row earlier = database.Query(
      "SELECT proven.build, proven.trial_seconds, assigned.build FROM assigned JOIN proven"
      " ON proven.unit = assigned.unit AND proven.build != assigned.build"
      " WHERE assigned.unit = ? AND offer = ? ORDER BY proven.assignment DESC",
      {unit, offer});
  if (earlier.empty()) return;
  const std::int64_t build = earlier[0].number;
  database.Execute(
      "INSERT INTO assignments (unit, build, trial_seconds, instead_of) VALUES (?, ?, ?, ?)",
      {unit, build, earlier[1].number, earlier[2].number});
  database.Execute(
      "INSERT INTO changes (who, what) SELECT 'the server', 'took unit ' || serial ||"
      " ' from a crash loop back to ' || name FROM units, builds"
      " WHERE units.id = ? AND builds.id = ?",
      {unit, build});
}

// A unit repeats its last failure in later statuses, so not every mention is a new one. A failure
// is counted in two cases: the unit names a different offer that it could not run, or its bootstrap
// reports in right after the application crashed.
void CountFailure(Database& database, const Request& request) {
  const Fields& status = request.message.payload;
  const Row before = database.Query(
      "SELECT failed, iif(running IS ? AND unixepoch() - failure_time <= ?, crashes_in_a_row, 0)"
      " FROM units WHERE id = ?",
      {status.Integer(kRunning), kSecondsBetweenCrashes, request.unit});
  const std::int64_t running = status.Integer(kRunning).value_or(0);
  const std::int64_t failed = status.Integer(kFailed).value_or(0);
  const bool has_given_up = failed != 0 && failed != before.at(0).number;
  const bool has_crashed =
      !has_given_up && request.format == kBoot && running != 0 && status.Text(kFailure);
  const std::int64_t in_a_row = before.at(1).number + (has_crashed ? 1 : 0);
  database.Execute(
      "UPDATE units SET crashes_in_a_row = ?1, failures = failures + ?2,"
      " failure_time = iif(?2, unixepoch(), failure_time) WHERE id = ?3",
      {in_a_row, std::int64_t{has_given_up || has_crashed ? 1 : 0}, request.unit});
  if (has_given_up || has_crashed) {
    database.Execute(
        "UPDATE admitted SET has_failed = 1"
        " WHERE unit = ? AND rollout = (SELECT id FROM assignments WHERE offer = ?)",
        {request.unit, has_given_up ? failed : running});
  }
  if (has_given_up) RecordFailedOffer(database, request.unit, failed);
  if (has_crashed && in_a_row >= kCrashLoopThreshold) {
    RecordFailedOffer(database, request.unit, running);
    FallBack(database, request.unit, running);
  }
}

}  // namespace

void RecordHealthy(Database& database, std::int64_t unit) {
  database.Execute(
      "UPDATE units SET on_trial = NULL, healthy_since = coalesce(healthy_since, unixepoch())"
      " WHERE id = ?",
      {unit});
  // Skip a unit marked as unsure: after a restore, it may run another build than the database says.
  database.Execute(
      "INSERT INTO outcomes (unit, build, healthy) SELECT units.id, build, assignments.id"
      " FROM units JOIN assignments ON offer = running WHERE units.id = ? AND NOT is_unsure"
      " ON CONFLICT DO UPDATE SET healthy = max(healthy, excluded.healthy)",
      {unit});
}

void RecordStatus(Database& database, const Request& request) {
  CountFailure(database, request);
  const Fields& status = request.message.payload;
  const auto seed = status.Integer(kSeed);
  const bool has_started = request.format == kStart;
  database.Execute(
      "UPDATE units SET interpreter = coalesce(?, interpreter), seed = ?, running = ?, failed = ?,"
      " on_trial = ?, failure = coalesce(?, failure), is_application = ?, is_unsure = 0,"
      " healthy_since = NULL WHERE id = ?",
      {Version(status),
       seed ? Argument(std::int64_t{static_cast<std::uint32_t>(*seed)}) : Argument(),
       status.Integer(kRunning), status.Integer(kFailed), status.Integer(kOnTrial),
       Printable(status.Text(kFailure)), std::int64_t{has_started ? 1 : 0}, request.unit});
  if (has_started && !status.Integer(kOnTrial)) RecordHealthy(database, request.unit);
}

}  // namespace hh::server
