"""A server with a database of its own, and units for it."""

import json
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

from appdist.admin import processes
from appdist.admin.assignments import assign
from appdist.admin.fields import from_json
from appdist.admin.provisioning import Identity
from appdist.admin.registry import Image, Scope, open_registry
from appdist.builds.field_firmware import FieldFirmware
from support.children import tied_to_parent

SPARROWD = Path("appdist/server/sparrowd").absolute()


def eventually(condition):
    assert processes.wait_until(condition, 120)


def firmware_of(board):
    return FieldFirmware(Path(f"platforms/boards/{board}/{board}-field.elf").absolute())


def facts_of(board):
    return json.loads(firmware_of(board).elf.with_suffix(".json").read_bytes())


def status_of(board):
    """Returns the status fields that a blank unit reports: its version and its seed."""
    facts = facts_of(board)
    seed = int.from_bytes(facts["seed"].to_bytes(4), signed=True)
    return {1: ".".join(map(str, facts["version"])).encode(), 2: seed}


class Fleet(ExitStack):
    def __init__(self, folder, options=()):
        super().__init__()
        self.folder = folder
        self.registry = self.enter_context(open_registry(folder, create=True))
        self.log = self.enter_context((folder / "log").open("ab"))
        self.server = self.start_server(0, options)

    def start_server(self, port, options=()):
        return self.enter_context(processes.server(SPARROWD, self.folder, port, options, self.log))

    def image(self, name, board="host", *defines, count=1, give_up_ms=1000000, source="app.hl"):
        head = f'(set NAME "{name}") (set COUNT {count}) (set GIVE_UP_MS {give_up_ms})'
        (self.folder / "head.hl").write_text(head)
        options = [
            "-Os",
            "--board",
            board,
            "-o",
            "/dev/stdout",
            *(f"-D{define}" for define in defines),
        ]
        sources = [self.folder / "head.hl", f"tests/appdist/{source}"]
        return Image(board, subprocess.check_output(["compiler/hhc", *options, *sources]))

    def release(self, name, board="host", *defines, trial_seconds=600, **settings):
        self.registry.register(name, [self.image(name, board, *defines, **settings)], {})
        assign(self.registry, name, Scope(group="all"), trial_seconds)

    def command(self, *words):
        """The command line of one of the server's commands, for this fleet."""
        script = "import sys; from appdist.cli.main import main; sys.exit(main(None))"
        return [sys.executable, "-c", script, *map(str, words), f"--fleet={self.folder}"]

    def run(self, *words, expect=0):
        done = subprocess.run(self.command(*words), capture_output=True, text=True, check=False)
        assert done.returncode == expect, done.stderr
        return done.stdout + done.stderr

    def start(self, *words, **options):
        process = self.enter_context(
            subprocess.Popen(tied_to_parent(self.command(*words)), **options)
        )
        self.callback(process.kill)
        return process

    def offer(self, serial="u"):
        sql = "SELECT offer FROM assigned JOIN units ON id = unit WHERE serial = ?"
        return self.registry.rows(sql, serial)[0][0]

    def enrol(self, serial="u", board="host", port=0, line=None, interpreter="0.0.0"):
        identity = Identity(serial, line or firmware_of(board).line_to(port or self.server.port))
        self.registry.enrol([identity], board, interpreter, "all")
        return identity

    def power_on(self, serial="u", board="host", port=0, **options):
        page = self.registry.page_of(serial)
        return self.enter_context(
            firmware_of(board).emulated(page, port or self.server.port, **options)
        )

    def unit(self, serial="u"):
        return next(unit for unit in self.registry.units() if unit["serial"] == serial)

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
        return [from_json(row[0]) for row in self.registry.rows(sql, serial, format_number)]
