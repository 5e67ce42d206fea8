"""Puts the state of a unit into words. Each function takes a row of `Registry.units`."""

import sqlite3
import time
from dataclasses import dataclass

_RECENT_CRASH_SECONDS = 600
_SPENT_QUOTA_SECONDS = 0.99 * 86400


@dataclass(frozen=True)
class UnitState:
    text: str
    is_failing: bool = False
    is_healthy: bool = False


def format_time(seconds: int | None) -> str:
    return "never" if seconds is None else time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def traffic_of(unit: sqlite3.Row) -> str:
    return "encrypted" if unit["is_encrypted"] else "unencrypted"


def last_failure(unit: sqlite3.Row) -> str:
    if not unit["failure_time"]:
        return str(unit["failure"] or "")
    return f"{unit['failure'] or 'gave up a trial'} at {format_time(unit['failure_time'])}"


def state_of(unit: sqlite3.Row) -> UnitState:
    now = time.time()
    if unit["is_revoked"]:
        return UnitState("revoked")
    if unit["is_unsure"]:
        return UnitState("unknown since a restore")
    if unit["crashes_in_a_row"] and now - unit["failure_time"] <= _RECENT_CRASH_SECONDS:
        return UnitState(f"crashing ({unit['crashes_in_a_row']} in a row)", is_failing=True)
    if unit["has_failed"]:
        return UnitState("could not run its assignment", is_failing=True)
    if unit["quota_until"] / 1e6 - now > _SPENT_QUOTA_SECONDS:
        return UnitState("slowed by its quota")
    if not unit["assigned"]:
        return UnitState("unassigned")
    if unit["assigned"] != unit["running"]:
        return UnitState(unit["refusal"] or "to be updated")
    if unit["on_trial"]:
        return UnitState("on trial")
    if unit["instead_of"]:
        return UnitState(f"fell back from {unit['instead_of']}", is_failing=True)
    return UnitState("up to date", is_healthy=True)
