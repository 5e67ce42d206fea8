"""Kills, restores, concurrent commands and misbehaving units, in a seeded random order."""

import random
import re
import sqlite3
import subprocess
import time
from collections import Counter
from contextlib import closing, suppress
from itertools import count

import pytest

from appdist.admin.assignments import assign
from appdist.admin.build_file import Build, write_build
from appdist.admin.registry import Scope
from tests.appdist import wire
from tests.appdist.fleet import eventually

SERIALS = ["a", "b", "c", "d"]
BUILDS = {"one": [], "two": [], "crashes": ["CRASHES"], "loops": ["CRASHES_WHEN_HEALTHY"]}


class Campaign:
    def __init__(self, fleet, seed):
        self.fleet, self.rng, self.numbers = fleet, random.Random(seed), count(1)
        self.server, self.units, self.commands, self.tally = fleet.server, {}, [], Counter()
        self.queued = {serial: set() for serial in SERIALS}
        for name, defines in BUILDS.items():
            fleet.registry.register(name, [self.image(name, *defines)], {})
        for serial in SERIALS:
            fleet.enrol(serial)
        self.rogue = fleet.enrol("rogue")
        fleet.registry.move(["rogue"], "others")
        assign(fleet.registry, "one", Scope(group="all"))
        for serial in SERIALS:
            self.power_on(serial)
            fleet.settles_on("one@1", serial)
        fleet.run("backup", fleet.folder / "backup")

    def image(self, name, *defines):
        return self.fleet.image(name, "host", *defines, give_up_ms=50000, source="campaign.hl")

    def power_on(self, serial):
        folder = self.fleet.folder
        console = self.fleet.enter_context((folder / f"{serial}.console").open("ab"))
        self.units[serial] = self.fleet.power_on(
            serial, store=folder / f"{serial}.store", output=console
        )

    def printed(self, serial, word):
        console = (self.fleet.folder / f"{serial}.console").read_text()
        return re.findall(rf"\n{word} (.*)(?=\n)", console)

    def start(self, *words):
        """Starts a command in the background. Up to three commands run at once."""
        self.finish_commands(leaving=2)
        self.commands.append((words, self.fleet.start(*words, stderr=subprocess.PIPE, text=True)))

    def finish_commands(self, leaving=0):
        while len(self.commands) > leaving:
            words, process = self.commands.pop(0)
            said = process.communicate()[1]
            assert "Traceback" not in said and process.returncode != 3, said
            if words[0] == "send" and process.returncode == 0:
                self.queued[words[-1]].add(words[2].removeprefix("1="))

    def kill_the_server(self):
        self.server.process.kill()
        self.server.process.wait()
        time.sleep(self.rng.random() / 5)
        self.server = self.fleet.start_server(self.server.port)

    def reset_a_unit(self):
        serial = self.rng.choice(SERIALS)
        self.units[serial].kill()
        self.units[serial].wait()
        self.power_on(serial)

    def kill_a_command(self):
        delay = self.rng.random() / 5
        if self.commands:
            time.sleep(delay)
            self.commands[-1][1].kill()

    def back_up(self):
        self.start("backup", self.fleet.folder / "backup")

    def restore(self):
        self.start("restore", self.fleet.folder / "backup")

    def send(self):
        self.start("send", 20, f"1={next(self.numbers)}", "--unit", self.rng.choice(SERIALS))

    def configure(self):
        self.start("configure", f"1={next(self.numbers)}", "--group=all")

    def assign(self):
        how = self.rng.choice([[], ["--stages=25,100", "--soak-seconds=1"]])
        self.start("assign", f"{self.rng.choice(list(BUILDS))}@1", "--group=all", *how)

    def control_the_rollout(self):
        self.start(self.rng.choice(["rollback", "pause", "resume"]), "--group=all")

    def publish(self):
        name = f"later{next(self.numbers)}"
        write_build(self.fleet.folder / name, Build(name, [self.image(name)], {}))
        self.fleet.run("import", self.fleet.folder / name)
        self.start("assign", name, "--unit", self.rng.choice(SERIALS))

    def misbehave(self):
        """A unit with a valid key floods the server, with junk in every field."""
        junk = random.Random(self.rng.random())

        def value():
            return junk.choice([junk.randbytes(junk.randrange(150)), junk.randrange(-5, 1 << 31)])

        with suppress(OSError):
            client = wire.Client(self.server.port, self.rogue, timeout=1)
            with client.socket:
                for _ in range(200):
                    payload = {field: value() for field in junk.sample(range(8), 5)}
                    kind = junk.choice([0, 2, 3, 4, 5, 6, 9, 16, -1])
                    client.socket.send(
                        client.next(kind, payload, acknowledged=value(), time=value())
                    )
                    client.socket.send(junk.randbytes(40))

    def run(self, steps):
        actions = [
            *(self.kill_the_server, self.reset_a_unit, self.kill_a_command, self.back_up),
            *(self.restore, self.send, self.send, self.send, self.configure, self.assign),
            *(self.control_the_rollout, self.publish, self.misbehave),
        ]
        for _ in range(steps // len(actions)):
            for action in self.rng.sample(actions, len(actions)):
                action()
                self.tally[action.__name__] += 1
                time.sleep(self.rng.random() / 5)
        self.finish_commands()

    def disagreements(self):
        """Lists where the units' consoles disagree with the server's status and queues."""
        found = []
        for serial in SERIALS:
            unit, runs = self.fleet.unit(serial), self.printed(serial, "started")[-1]
            if unit["running"] != f"{runs}@1" or unit["is_unsure"]:
                found.append(f"{serial} runs {runs}, and its status is {dict(unit)}")
            if unit["running"] != unit["assigned"] and not unit["has_failed"]:
                found.append(f"{serial} has not taken its assignment: {dict(unit)}")
            setting = "".join(re.findall(r": (\d+)", unit["settings"])) or "NIL"
            if self.printed(serial, "setting")[-1] != setting:
                found.append(f"{serial} lacks the setting {setting}")
            if missing := self.queued[serial] - set(self.printed(serial, "message")):
                found.append(f"{serial} lacks the messages {missing}")
        return found

    def stored(self, path):
        sql = (
            "SELECT (fields ->> '$.1') || ' ' || (fields ->> '$.2') FROM measurements"
            " JOIN units ON units.id = unit WHERE serial != 'rogue'"
        )
        with closing(sqlite3.connect(path)) as database, suppress(sqlite3.DatabaseError):
            return [key for (key,) in database.execute(sql)]
        return []  # A restore was killed while it made this copy, and so changed nothing.


def run_campaign(fleet, seed, steps):
    campaign = Campaign(fleet, seed)
    campaign.run(steps)
    with suppress(AssertionError):
        eventually(lambda: not campaign.disagreements())
    assert campaign.disagreements() == []
    for command in ("export", "measurements", "history"):
        fleet.run(command)

    acknowledged = {key for serial in SERIALS for key in campaign.printed(serial, "acknowledged")}
    present = campaign.stored(fleet.folder / "fleet.sqlite")
    undone = {
        key for path in fleet.folder.glob("before-restore-*") for key in campaign.stored(path)
    }
    assert acknowledged <= {*present, *undone}
    assert len(present) == len(set(present))
    assert len(acknowledged) > steps
    messages = sum(map(len, campaign.queued.values()))
    print(f"seed {seed}: {len(acknowledged)} measurements, {messages} messages, {campaign.tally}")


def test_nothing_is_lost_and_the_status_comes_to_agree(fleet):
    run_campaign(fleet, seed=1, steps=65)


@pytest.mark.long
@pytest.mark.parametrize("seed", range(2, 10))
def test_longer_campaigns(fleet, seed):
    run_campaign(fleet, seed, steps=195)
