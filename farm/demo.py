"""`./hh demo`: blank emulated units fetch the compressor monitor, take an update, and go back."""

import tempfile
import time
import urllib.request
from argparse import Namespace
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from appdist.admin import stations
from appdist.admin.fields import Fields, from_json
from appdist.admin.provisioning import Identity
from appdist.admin.registry import Registry, Scope, open_registry
from farm.appdist import field_interpreters
from farm.appdist_page import Door, condition_of, serving_page
from farm.appdist_publish import publish_for_fleet
from farm.appdist_serve import built_relay, built_server
from farm.releases import default_boards, open_releases
from farm.workspace import HOME, Workspace, say
from hil.errors import ReportedError
from hil.results import ExitStatus

_FILES = ["made-up-inputs", "model", "machines", "field"]
_LABELS = {1: "fill, %", 2: "fault", 3: "emergency stop", 4: "model", 5: "free heap, bytes"}
_MODEL, _ONLY_IN_THE_UPDATE = 4, 5
_ALL = Scope(group="demo")
_PATIENCE_SECONDS = 180


@dataclass(frozen=True)
class _Unit:
    serial: str
    board: str
    is_newest: bool
    has_relay: bool
    model: bytes


_UNITS = [
    _Unit("market", "microbit", False, False, b"portable-10"),
    _Unit("harbour", "microbit", True, True, b"portable-20"),
    _Unit("depot", "bluegiga", False, True, b"stationary-30"),
    _Unit("airport", "bluegiga", True, False, b"portable-20"),
]


def _expect(what: str, condition: Callable[[], bool]) -> None:
    if not stations.comes_true(condition, _PATIENCE_SECONDS):
        raise ReportedError(f"after {_PATIENCE_SECONDS} seconds it is not so that {what}")
    say(what)


def _await_build(registry: Registry, build: str, has_update: bool) -> None:
    def runs() -> bool:
        return all(
            (it["running"], condition_of(it)) == (build, "up to date") for it in registry.units()
        )

    _expect(f"every unit runs {build}, and has reported itself healthy", runs)
    ((since,),) = registry.rows("SELECT coalesce(max(id), 0) FROM measurements")

    def reports(unit: _Unit) -> list[Fields]:
        sql = (
            "SELECT fields FROM measurements JOIN units ON units.id = unit WHERE serial = ? AND"
            " measurements.id > ?"
        )
        return [from_json(it[0]) for it in registry.rows(sql, unit.serial, since)]

    _expect("every unit has sent two reports", lambda: all(len(reports(it)) >= 2 for it in _UNITS))
    for unit in _UNITS:
        for report in reports(unit):
            if report.get(_MODEL) != unit.model or (_ONLY_IN_THE_UPDATE in report) != has_update:
                raise ReportedError(
                    f"{unit.serial} sent {report}, which is not of {build} as configured"
                )


def _enrol(
    workspace: Workspace, registry: Registry, ports: list[int]
) -> dict[_Unit, stations.FieldFirmware]:
    firmware = {}
    with open_releases(workspace) as releases:
        built_for = releases.boards_for_fleet((it.board for it in _UNITS), default_boards())
        for unit in _UNITS:
            interpreters = field_interpreters(releases.ledger, unit.board)
            if len(interpreters) < 2:
                raise ReportedError("the ledger needs two interpreters that have field firmware")
            version = interpreters[-1 if unit.is_newest else -2]
            release = [it for it in releases.ledger if str(it.version.numbers) == version][-1]
            firmware[unit] = stations.FieldFirmware(
                releases.builder.bundle_of(release, built_for).field_firmware(unit.board)
            )
            identity = Identity(unit.serial, firmware[unit].line_to(ports[unit.has_relay]))
            registry.enrol([identity], unit.board, version, "demo")
            registry.configure(Scope(unit.serial), {1: unit.model, 2: 2})
            say(
                f"enrolled {unit.serial}: an emulated {unit.board} with {version}"
                + ", behind the relay" * unit.has_relay
            )
    return firmware


def demo(workspace: Workspace, arguments: Namespace) -> ExitStatus:
    folder = workspace.reports("fleet.html", name="demo")
    files = [str(HOME / f"examples/compressor/{it}.hl") for it in _FILES]
    with ExitStack() as stack:
        # The keys live only as long as the demo does.
        state = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        registry = stack.enter_context(open_registry(state, create=True))
        server = stack.enter_context(stations.server(built_server(workspace), state))
        relay = stack.enter_context(
            stations.relay(built_relay(workspace), (stations.LOOPBACK, server.port))
        )
        url = stack.enter_context(serving_page(state, Door()))
        say(f"the page is at {url}")
        ports = [server.port, relay.port]
        firmware = _enrol(workspace, registry, ports)
        for defines in ([], ["REPORTS_MEMORY"]):
            if status := publish_for_fleet(
                workspace, registry, "compressor", files, defines, _LABELS
            ):
                return status

        first = registry.assign("compressor@1", _ALL)
        for unit in _UNITS:
            stack.enter_context(
                firmware[unit].emulated(registry.page_of(unit.serial), ports[unit.has_relay])
            )
        _await_build(registry, first, False)
        _await_build(registry, registry.assign("compressor@2", _ALL), True)
        _await_build(registry, registry.roll_back(_ALL), False)

        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as response:
            page = response.read()
        if not all(it.serial.encode() in page for it in _UNITS) or page.count(b"<polyline") < len(
            _UNITS
        ):
            raise ReportedError("the page does not show every unit with a plot")
        (folder / "fleet.html").write_bytes(page)
        say(f"the page shows it all; a copy is {folder / 'fleet.html'}")
        time.sleep(arguments.stay)
    return ExitStatus.ALL_WELL
