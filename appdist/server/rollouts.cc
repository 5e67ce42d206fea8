// Advances each running roll-out through its stages. An operator may pause a roll-out at any
// moment, so each update of its state applies only if it is still running.
#include "appdist/server/services.h"

namespace hh::server {
namespace {

struct Rollout {
  std::int64_t id;
  std::int64_t stage;
  std::int64_t percent;  // The share of the group in this stage and all earlier ones together.
  std::int64_t halt_percent;
  std::string title;
};

std::optional<Rollout> NextRunning(Database& database, std::int64_t after) {
  const Row row = database.Query(
      "SELECT rollouts.id, stage, percents ->> stage, halt_percent,"
      " 'the roll-out of ' || name || ' to group ' || group_name"
      " FROM rollouts JOIN assignments USING (id) JOIN builds ON builds.id = build"
      " WHERE state = 'running' AND rollouts.id > ? ORDER BY rollouts.id",
      {after});
  if (row.empty()) return std::nullopt;
  return Rollout{row[0].number, row[1].number, row[2].number, row[3].number, row[4].text};
}

void Update(Database& database, const Rollout& rollout, const std::string& state,
            std::int64_t stage, const std::string& what) {
  database.Execute(
      "UPDATE rollouts SET state = ?1, has_halted = ?1 = 'halted', stage = ?2"
      " WHERE id = ?3 AND state = 'running'",
      {state, stage, rollout.id});
  database.Execute("INSERT INTO changes (who, what) SELECT 'the server', ? WHERE changes() > 0",
                   {what});
}

// Halts the roll-out if any stage has reached its failure threshold. Returns whether it did.
bool HaltIfFailing(Database& database, const Rollout& rollout) {
  const Row failing = database.Query(
      "SELECT failed || ' of ' || total || ' units of stage ' || (stage + 1) FROM stages"
      " WHERE rollout = ? AND 100 * failed >= ? * total",
      {rollout.id, rollout.halt_percent});
  if (failing.empty()) return false;
  Update(database, rollout, "halted", rollout.stage,
         "halted " + rollout.title + ": it failed on " + failing[0].text);
  return true;
}

// Admits units until the stage has its share of the group, and returns the total admitted so far.
// It prefers units that were in contact within the last hour, and spreads the choice evenly over
// the images that they need.
std::int64_t FillStage(Database& database, const Rollout& rollout) {
  const Row counts = database.Query(
      "SELECT (SELECT sum(total) FROM stages WHERE rollout = ?1),"
      " (SELECT count(*) FROM candidates WHERE rollout = ?1)",
      {rollout.id});
  const std::int64_t admitted = counts.at(0).number;
  const std::int64_t wanted = ((admitted + counts.at(1).number) * rollout.percent + 99) / 100;
  if (wanted <= admitted) return admitted;
  database.Execute(
      "INSERT INTO admitted (rollout, unit, stage) SELECT rollout, unit, ? FROM candidates"
      " WHERE rollout = ? ORDER BY is_active DESC,"
      " row_number() OVER (PARTITION BY is_active, image ORDER BY random()) LIMIT ?",
      {rollout.stage, rollout.id, wanted - admitted});
  return wanted;
}

// Whether the stage has passed: so many of its units are healthy that it would stay below the
// failure threshold even if all the others failed. In a small group a stage may have no units, and
// then passes at once.
bool HasStagePassed(Database& database, const Rollout& rollout) {
  return database
      .Query(
          "SELECT 1 FROM stages WHERE rollout = ? AND stage = ?"
          " AND 100 * (total - healthy) >= ? * total",
          {rollout.id, rollout.stage, rollout.halt_percent})
      .empty();
}

void Advance(Database& database, const Rollout& rollout) {
  if (HaltIfFailing(database, rollout) || FillStage(database, rollout) == 0 ||
      !HasStagePassed(database, rollout)) {
    return;
  }
  if (rollout.percent == 100) {
    Update(database, rollout, "done", rollout.stage, "finished " + rollout.title);
  } else {
    Update(database, rollout, "running", rollout.stage + 1,
           "began stage " + std::to_string(rollout.stage + 2) + " of " + rollout.title);
  }
}

}  // namespace

void AdvanceRollouts(Database& database) {
  for (auto rollout = NextRunning(database, 0); rollout;
       rollout = NextRunning(database, rollout->id)) {
    Advance(database, *rollout);
  }
}

}  // namespace hh::server
