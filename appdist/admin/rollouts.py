"""Starts, pauses and describes staged roll-outs. The server takes them from stage to stage."""

import json
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass

from appdist.admin.registry import Registry
from support.errors import InputError

_UNFINISHED = "state IN ('running', 'paused', 'halted')"
_LATEST_OF_EACH_GROUP = """
    SELECT rollouts.*, group_name, build, name
    FROM rollouts JOIN assignments USING (id) JOIN builds ON builds.id = build
    WHERE rollouts.id = (
      SELECT max(id) FROM assignments AS other WHERE other.group_name = assignments.group_name
    )"""


@dataclass(frozen=True)
class Plan:
    percents: Sequence[int]
    halt_percent: int = 10
    soak_seconds: int = 600

    def __post_init__(self) -> None:
        rises = list(self.percents) == sorted(set(self.percents))
        if not rises or self.percents[0] < 1 or self.percents[-1] != 100:
            raise InputError("the stages must be percentages that rise to 100, such as 1,10,100")

    def __str__(self) -> str:
        stages = ", ".join(f"{percent}%" for percent in self.percents)
        return (
            f"in stages of {stages}, each healthy for {self.soak_seconds} s;"
            f" it halts if {self.halt_percent}% of a stage fail"
        )


@dataclass(frozen=True)
class Stage:
    percent: int
    units: int = 0
    healthy: int = 0
    failed: int = 0

    @property
    def waiting(self) -> int:
        return self.units - self.healthy - self.failed


@dataclass(frozen=True)
class Rollout:
    id: int
    group: str
    build: int
    name: str
    state: str
    plan: Plan
    stages: Sequence[Stage]
    """The stages that have begun."""

    @property
    def is_halted(self) -> bool:
        return self.state == "halted"

    def __str__(self) -> str:
        place = f"stage {len(self.stages)} of {len(self.plan.percents)}"
        state = "HALTED" if self.is_halted else self.state
        return f"roll-out of {self.name} to group {self.group}: {state} at {place}"


def _rollout(registry: Registry, row: sqlite3.Row) -> Rollout:
    plan = Plan(json.loads(row["percents"]), row["halt_percent"], row["soak_seconds"])
    sql = "SELECT stage, total, healthy, failed FROM stages WHERE rollout = ?"
    counts = {stage: rest for stage, *rest in registry.rows(sql, row["id"])}
    begun = enumerate(plan.percents[: row["stage"] + 1])
    stages = [Stage(percent, *counts.get(number, ())) for number, percent in begun]
    return Rollout(
        row["id"], row["group_name"], row["build"], row["name"], row["state"], plan, stages
    )


def current(registry: Registry) -> list[Rollout]:
    """Returns the roll-outs that are the latest assignment of their group."""
    rows = registry.rows(f"{_LATEST_OF_EACH_GROUP} ORDER BY group_name")
    return [_rollout(registry, row) for row in rows]


def unfinished_in(registry: Registry, group: str | None) -> Rollout | None:
    rows = registry.rows(f"{_LATEST_OF_EACH_GROUP} AND group_name = ? AND {_UNFINISHED}", group)
    return _rollout(registry, rows[0]) if rows else None


def has_halted(registry: Registry, build: int) -> bool:
    """Whether the build's last roll-out halted, and was not resumed."""
    sql = (
        "SELECT has_halted FROM rollouts JOIN assignments USING (id)"
        " WHERE build = ? ORDER BY id DESC LIMIT 1"
    )
    return any(halted for (halted,) in registry.rows(sql, build))


def begin(registry: Registry, assignment: int, plan: Plan) -> None:
    registry.rows(
        "INSERT INTO rollouts (id, percents, halt_percent, soak_seconds) VALUES (?, ?, ?, ?)",
        *(assignment, json.dumps(plan.percents), plan.halt_percent, plan.soak_seconds),
    )


def replace_unfinished(registry: Registry, group: str) -> None:
    registry.rows(
        f"UPDATE rollouts SET state = 'replaced' WHERE {_UNFINISHED}"
        " AND id IN (SELECT id FROM assignments WHERE group_name = ?)",
        group,
    )


def _set_state(registry: Registry, rollout: Rollout, state: str) -> None:
    registry.rows("UPDATE rollouts SET state = ? WHERE id = ?", state, rollout.id)


def withdraw(registry: Registry, group: str) -> list[tuple[int, int]]:
    """Withdraws the group's unfinished roll-out, and the unfinished ones that it replaced.

    Returns the id and the build of each, the oldest first.
    """
    since_last_whole = registry.rows(
        "SELECT id, build FROM assignments WHERE group_name = ?1 AND id > ("
        " SELECT coalesce(max(id), 0) FROM assignments LEFT JOIN rollouts USING (id)"
        " WHERE group_name = ?1 AND coalesce(state, 'done') = 'done') ORDER BY id",
        group,
    )
    for rollout, _ in since_last_whole:
        registry.rows("UPDATE rollouts SET state = 'rolled back' WHERE id = ?", rollout)
    return [(rollout, build) for rollout, build in since_last_whole]


def _in_state(registry: Registry, group: str, *states: str) -> Rollout:
    rollout = unfinished_in(registry, group)
    if rollout is None:
        raise InputError(f"group {group} has no unfinished roll-out")
    if rollout.state not in states:
        raise InputError(f"the roll-out of {rollout.name} to group {group} is {rollout.state}")
    return rollout


def pause(registry: Registry, group: str) -> None:
    with registry.changing():
        rollout = _in_state(registry, group, "running")
        _set_state(registry, rollout, "paused")
        registry.record(f"paused the roll-out of {rollout.name} to group {group}")


def resume(registry: Registry, group: str) -> None:
    """Lets an unfinished roll-out go on. After a halt, the units that failed are excused.

    The server chooses other units to replace the excused units and those not yet offered the build.
    """
    with registry.changing():
        rollout = _in_state(registry, group, "running", "paused", "halted")
        registry.rows("DELETE FROM admitted WHERE rollout = ? AND NOT was_offered", rollout.id)
        if rollout.is_halted:
            sql = "UPDATE admitted SET is_excused = has_failed WHERE rollout = ?"
            registry.rows(sql, rollout.id)
        sql = "UPDATE rollouts SET state = 'running', has_halted = 0 WHERE id = ?"
        registry.rows(sql, rollout.id)
        registry.record(f"resumed the roll-out of {rollout.name} to group {group}")
