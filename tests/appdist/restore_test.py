"""Tests restoring an older database while a unit keeps running."""

import sqlite3
from contextlib import closing

import pytest

from appdist.admin.assignments import assign
from appdist.admin.backup import back_up, restore
from appdist.admin.registry import Scope
from tests.appdist.fleet import eventually

UNIT_SCOPE = Scope("u")


def by_command(fleet):
    restore(fleet.folder, fleet.folder / "backup")


def by_copying(fleet):
    """Restores as a disk snapshot would, without telling the server."""
    with closing(sqlite3.connect(fleet.folder / "backup")) as backup:
        backup.backup(fleet.registry.connection)


@pytest.fixture(params=[by_command, by_copying])
def go_back(request, fleet):
    fleet.enrol()
    fleet.release("old")
    fleet.registry.configure(UNIT_SCOPE, {1: b"first"})
    fleet.power_on(store=fleet.folder / "store")
    fleet.settles_on("old@1")
    eventually(fleet.measurements)
    back_up(fleet.registry, fleet.folder / "backup")
    return lambda: request.param(fleet)


def echoes(fleet, number):
    fleet.registry.send(UNIT_SCOPE, 20, {1: number})
    eventually(lambda: {1: number} in fleet.measurements(20))


def test_later_messages_and_settings_arrive(fleet, go_back):
    for number in range(3):
        echoes(fleet, number)
    fleet.registry.configure(UNIT_SCOPE, {1: b"lost"})
    eventually(lambda: {1: b"lost"} in fleet.measurements(17))
    go_back()
    echoes(fleet, 9)
    eventually(lambda: fleet.measurements(17)[1:][-1:] == [{1: b"first"}])
    fleet.registry.configure(UNIT_SCOPE, {1: b"last"})
    eventually(lambda: fleet.measurements(17)[-1] == {1: b"last"})


def test_the_unit_comes_to_run_what_the_status_says(fleet, go_back):
    fleet.release("lost")
    fleet.settles_on("lost@1")
    go_back()
    eventually(lambda: any(fields[9] == b"old" for fields in fleet.measurements()[1:]))
    fleet.settles_on("old@1")
    assert not fleet.unit()["is_unsure"]


@pytest.mark.parametrize("defines", [[], ["CRASHES"]])
def test_a_new_build_is_not_taken_for_one_that_the_restore_lost(fleet, go_back, defines):
    fleet.release("lost", "host", *defines)
    eventually(lambda: fleet.unit()["has_failed"] or fleet.unit()["running"] == "lost@1")
    go_back()
    fleet.release("new")
    eventually(lambda: any(fields[9] == b"new" for fields in fleet.measurements()))
    fleet.settles_on("new@1")


def test_the_status_names_a_build_that_only_a_lost_assignment_gave(fleet):
    fleet.enrol()
    fleet.registry.register("good", [fleet.image("good")], {})
    fleet.release("broken", "host", "CRASHES")
    back_up(fleet.registry, fleet.folder / "backup")
    assign(fleet.registry, "good", UNIT_SCOPE)
    fleet.power_on(store=fleet.folder / "store")
    fleet.settles_on("good@1")
    by_command(fleet)
    eventually(lambda: fleet.unit()["has_failed"])
    assert (fleet.unit()["assigned"], fleet.unit()["running"]) == ("broken@1", "good@1")
