"""Decides which build units should run: assigns one, and goes back to an earlier one."""

from appdist.admin import rollouts
from appdist.admin.registry import IN_SCOPE, Registry, Scope
from support.errors import InputError


def _has_mostly_failed(registry: Registry, build: int, scope: Scope | None) -> bool:
    """Whether the build failed on at least half of the units in `scope` that have tried it.

    With no scope, the whole fleet counts.
    """
    sql = (
        "SELECT avg(outcomes.failed >= healthy) >= 0.5 FROM outcomes JOIN units ON id = unit"
        " WHERE build = ?3 AND max(healthy, outcomes.failed) > 0"
    )
    if scope:
        sql += f" AND {IN_SCOPE}"
    return bool(registry.rows(sql, *(scope or Scope()).values, build)[0][0])


def _is_known_to_fail(registry: Registry, build: int, scope: Scope) -> bool:
    return (
        _has_mostly_failed(registry, build, scope)
        or _has_mostly_failed(registry, build, None)
        or rollouts.has_halted(registry, build)
    )


def _name_of(registry: Registry, build: int) -> str:
    return str(registry.rows("SELECT name FROM builds WHERE id = ?", build)[0][0])


def _add(registry: Registry, scope: Scope, build: int, trial_seconds: int) -> int:
    """Returns the assignment's id."""
    if scope.group is not None:
        rollouts.replace_unfinished(registry, scope.group)
    ((assignment,),) = registry.rows(
        "INSERT INTO assignments (unit, group_name, build, trial_seconds)"
        " VALUES ((SELECT id FROM units WHERE serial = ?), ?, ?, ?) RETURNING id",
        *scope.values,
        build,
        trial_seconds,
    )
    return int(assignment)


def _choose_build(registry: Registry, name: str, scope: Scope) -> int:
    sql = "SELECT id FROM builds WHERE ? IN (application, name) ORDER BY id DESC"
    builds = [int(build) for (build,) in registry.rows(sql, name)]
    if not builds:
        raise InputError(f"{name!r} has not been published")
    for build in builds:
        if "@" in name or not _is_known_to_fail(registry, build, scope):
            return build
    raise InputError(f"every build of {name} is known to fail; to try one again, give {name}@N")


def assign(
    registry: Registry,
    name: str,
    scope: Scope,
    trial_seconds: int = 600,
    plan: rollouts.Plan | None = None,
) -> str:
    """Assigns a build, and returns its full name, APPLICATION@NUMBER.

    `name` may omit the number, to choose the newest build that is not known to fail.
    """
    if plan and scope.group is None:
        raise InputError("only a group can be updated in stages")
    with registry.changing():
        registry.units_in(scope)  # Raises InputError if the scope has no units.
        build = _choose_build(registry, name, scope)
        assignment = _add(registry, scope, build, trial_seconds)
        name = _name_of(registry, build)
        if plan:
            rollouts.begin(registry, assignment, plan)
        registry.record(f"assigned {name} to {scope}" + (f", {plan}" if plan else ""))
    return name


def _assigned_build(registry: Registry, scope: Scope) -> int | None:
    """Returns the id of the assigned build.

    For a group, only an assignment that covered the whole group counts.
    """
    of_group = (
        "SELECT build FROM assignments LEFT JOIN rollouts USING (id)"
        " WHERE group_name = ? AND coalesce(state, 'done') = 'done' ORDER BY id DESC LIMIT 1"
    )
    of_unit = "SELECT build FROM assigned JOIN units ON id = unit WHERE serial = ?"
    found = registry.rows(of_group, scope.group) + registry.rows(of_unit, scope.serial)
    return int(found[0][0]) if found else None


def _note_rolled_back(registry: Registry, scope: Scope, build: int, assignment: int) -> None:
    registry.rows(
        f"INSERT INTO outcomes (unit, build, rolled_back) SELECT id, ?3, ?4 FROM units"
        f" WHERE {IN_SCOPE} ON CONFLICT DO UPDATE SET rolled_back = ?4",
        *scope.values,
        build,
        assignment,
    )


def _assign_last_healthy(registry: Registry, scope: Scope, current: int) -> int | None:
    """A group never goes back to a build that only an unfinished roll-out gave to a part of it."""
    candidates = registry.rows(
        "SELECT build, trial_seconds, max(assignment) FROM proven JOIN units ON id = unit"
        f" WHERE {IN_SCOPE} AND build != ?3"
        " AND (?2 IS NULL OR assignment NOT IN (SELECT id FROM rollouts WHERE state != 'done'))"
        " GROUP BY build ORDER BY 3 DESC",
        *scope.values,
        current,
    )
    for build, trial_seconds, _ in candidates:
        if not _has_mostly_failed(registry, build, scope):
            _note_rolled_back(registry, scope, current, _add(registry, scope, build, trial_seconds))
            return int(build)
    return None


def _withdraw(registry: Registry, scope: Scope, rollout: rollouts.Rollout) -> int | None:
    """Withdraws a roll-out, and returns the build that is assigned afterwards.

    Units that the roll-out has not reached keep their build, unless that is the withdrawn build or
    has mostly failed too.
    """
    for assignment, build in rollouts.withdraw(registry, rollout.group):
        _note_rolled_back(registry, scope, build, assignment)
    earlier = _assigned_build(registry, scope)
    if earlier and (earlier == rollout.build or _has_mostly_failed(registry, earlier, scope)):
        return _assign_last_healthy(registry, scope, earlier) or earlier
    return earlier


def roll_back(registry: Registry, scope: Scope) -> str | None:
    """Rolls back, and returns the name of the build that is now assigned.

    Returns None if the withdrawn roll-out was the group's first assignment.
    """
    with registry.changing():
        registry.units_in(scope)  # Raises InputError if the scope has no units.
        if rollout := rollouts.unfinished_in(registry, scope.group):
            build = _withdraw(registry, scope, rollout)
        elif (current := _assigned_build(registry, scope)) is None:
            raise InputError(f"{scope} has no assignment")
        elif (build := _assign_last_healthy(registry, scope, current)) is None:
            raise InputError(
                f"no other build has been healthy on {scope}; assign one by its number"
            )
        name = _name_of(registry, build) if build else None
        registry.record(f"rolled {scope} back to {name or 'no assignment'}")
    return name


def lacking_an_image(registry: Registry, scope: Scope, name: str) -> list[str]:
    """The serials of the units that the build `name` has no image for."""
    sql = (
        f"SELECT serial FROM units WHERE {IN_SCOPE} AND NOT EXISTS (SELECT 1 FROM suitable"
        " WHERE unit = units.id AND build = (SELECT id FROM builds WHERE name = ?3))"
    )
    return [serial for (serial,) in registry.rows(sql, *scope.values, name)]
