"""A server with a database of its own, and units for it."""

import json
import subprocess
from contextlib import ExitStack
from pathlib import Path

from appdist.admin import stations
from appdist.admin.fields import from_json
from appdist.admin.provisioning import Identity
from appdist.admin.registry import Image, Scope, open_registry

SPARROWD = Path("appdist/server/sparrowd").absolute()


def eventually(condition):
    assert stations.comes_true(condition, 120)


def firmware_of(board):
    return stations.FieldFirmware(Path(f"platforms/boards/{board}/{board}-field.elf").absolute())


def facts_of(board):
    return json.loads(firmware_of(board).elf.with_suffix(".json").read_bytes())


class Fleet(ExitStack):
    def __init__(self, folder, options=()):
        super().__init__()
        self.folder = folder
        self.registry = self.enter_context(open_registry(folder, create=True))
        self.log = self.enter_context((folder / "log").open("ab"))
        self.server = self.start_server(0, options)

    def start_server(self, port, options=()):
        return self.enter_context(stations.server(SPARROWD, self.folder, port, options, self.log))

    def image(self, name, board="host", *defines, count=1, patience=1000000):
        head = f'(set NAME "{name}") (set COUNT {count}) (set PATIENCE {patience})'
        (self.folder / "head.hl").write_text(head)
        options = ["-Os", "--board", board, "-o", "/dev/stdout", *(f"-D{it}" for it in defines)]
        sources = [self.folder / "head.hl", "tests/appdist/app.hl"]
        return Image(board, subprocess.check_output(["compiler/hhc", *options, *sources]))

    def release(self, name, board="host", *defines, trial_seconds=600, **settings):
        self.registry.register(name, [self.image(name, board, *defines, **settings)], {})
        self.registry.assign(name, Scope(group="all"), trial_seconds)

    def offer(self, serial="u"):
        sql = "SELECT offer FROM assigned JOIN units ON id = unit WHERE serial = ?"
        return self.registry.rows(sql, serial)[0][0]

    def enrol(self, serial="u", board="host", port=0, line=None):
        identity = Identity(serial, line or firmware_of(board).line_to(port or self.server.port))
        self.registry.enrol([identity], board, "0.0.0", "all")
        return identity

    def power_on(self, serial="u", board="host", port=0, **options):
        page = self.registry.page_of(serial)
        return self.enter_context(
            firmware_of(board).emulated(page, port or self.server.port, **options)
        )

    def unit(self, serial="u"):
        return next(it for it in self.registry.units() if it["serial"] == serial)

    def settles_on(self, build, serial="u"):
        def has_settled():
            unit = self.unit(serial)
            started = self.registry.rows(
                "SELECT is_application FROM units WHERE serial = ?", serial
            )
            return unit["running"] == build and not unit["on_trial"] and started[0][0]

        eventually(has_settled)

    def measurements(self, format_number=16, serial="u"):
        sql = (
            "SELECT fields FROM measurements JOIN units ON units.id = unit WHERE serial = ? AND"
            " format = ? ORDER BY measurements.id"
        )
        return [from_json(it[0]) for it in self.registry.rows(sql, serial, format_number)]
