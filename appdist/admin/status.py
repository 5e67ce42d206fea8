"""Puts the state of a unit into words. Each function takes a row of `Registry.units`."""

import sqlite3
import time
from dataclasses import dataclass

_SECONDS_AFTER_A_CRASH = 600
_SECONDS_OF_A_SPENT_QUOTA = 0.99 * 86400


@dataclass(frozen=True)
class Condition:
    text: str
    is_failing: bool = False
    is_well: bool = False


def moment(seconds: int | None) -> str:
    return "never" if seconds is None else time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def traffic_of(unit: sqlite3.Row) -> str:
    return "encrypted" if unit["is_encrypted"] else "unencrypted"


def last_failure(unit: sqlite3.Row) -> str:
    if not unit["failure_time"]:
        return str(unit["failure"] or "")
    return f"{unit['failure'] or 'gave up a trial'} at {moment(unit['failure_time'])}"


def condition_of(unit: sqlite3.Row) -> Condition:
    now = time.time()
    if unit["is_revoked"]:
        return Condition("revoked")
    if unit["is_unsure"]:
        return Condition("unknown since a restore")
    if unit["crashes_in_a_row"] and now - unit["failure_time"] <= _SECONDS_AFTER_A_CRASH:
        return Condition(f"crashing ({unit['crashes_in_a_row']} in a row)", is_failing=True)
    if unit["has_failed"]:
        return Condition("could not run its assignment", is_failing=True)
    if unit["quota_until"] / 1e6 - now > _SECONDS_OF_A_SPENT_QUOTA:
        return Condition("slowed by its quota")
    if not unit["assigned"]:
        return Condition("unassigned")
    if unit["assigned"] != unit["running"]:
        return Condition(unit["refusal"] or "to be updated")
    if unit["on_trial"]:
        return Condition("on trial")
    if unit["instead_of"]:
        return Condition(f"fell back from {unit['instead_of']}", is_failing=True)
    return Condition("up to date", is_well=True)
