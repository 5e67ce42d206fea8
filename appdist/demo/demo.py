"""`./hh demo`: blank emulated units fetch the compressor monitor, take an update, and go back."""

import tempfile
import time
import urllib.request
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from appdist.admin import processes, rollouts
from appdist.admin.assignments import assign, roll_back
from appdist.admin.fields import Fields, from_json
from appdist.admin.interpreters import choose_release
from appdist.admin.provisioning import Identity
from appdist.admin.registry import Registry, Scope, open_registry
from appdist.admin.status import state_of, traffic_of
from appdist.builds.field_firmware import FieldFirmware, released_firmware
from appdist.builds.publish import build_images, units_of
from appdist.web.server import WebSettings, serving_page
from support.errors import ReportedError
from support.exit_status import ExitStatus
from support.folders import SOURCE_ROOT
from support.terminal import say
from versions.fleet.answers import Sources
from versions.releases import PastReleases

_EXAMPLE = SOURCE_ROOT / "examples/compressor"
_FILES = ["made-up-inputs", "model", "machines", "field"]
_LABELS = {1: "fill, %", 2: "fault", 3: "emergency stop", 4: "model", 5: "free heap, bytes"}
_MODEL, _ONLY_IN_THE_UPDATE = 4, 5
_ALL = Scope(group="demo")
_TIMEOUT_SECONDS = 180
_OLD_INTERPRETER = "3.1.3"
_STAGES = rollouts.Plan([25, 100], soak_seconds=2)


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
    if not processes.wait_until(condition, _TIMEOUT_SECONDS):
        raise ReportedError(f"waited {_TIMEOUT_SECONDS} seconds in vain until {what}")
    say(what)


def _await_build(registry: Registry, build: str, has_update: bool) -> None:
    def runs() -> bool:
        return all(
            unit["running"] == build and state_of(unit).is_healthy for unit in registry.units()
        )

    _expect(f"every unit runs {build}, and has reported itself healthy", runs)
    ((since,),) = registry.rows("SELECT coalesce(max(id), 0) FROM measurements")

    def reports(unit: _Unit) -> list[Fields]:
        sql = (
            "SELECT fields FROM measurements JOIN units ON units.id = unit WHERE serial = ? AND"
            " measurements.id > ?"
        )
        return [from_json(row[0]) for row in registry.rows(sql, unit.serial, since)]

    _expect(
        "every unit has sent two reports", lambda: all(len(reports(unit)) >= 2 for unit in _UNITS)
    )
    for unit in _UNITS:
        for report in reports(unit):
            if report.get(_MODEL) != unit.model or (_ONLY_IN_THE_UPDATE in report) != has_update:
                raise ReportedError(
                    f"{unit.serial} sent {report}, which is not of {build} as configured"
                )


def _enrol(
    releases: PastReleases, registry: Registry, ports: dict[_Unit, int]
) -> dict[_Unit, FieldFirmware]:
    firmware = {}
    boards = [unit.board for unit in _UNITS]
    for unit in _UNITS:
        release = choose_release(unit.board, None if unit.is_newest else _OLD_INTERPRETER)
        version = str(release.version.numbers)
        firmware[unit] = released_firmware(releases, unit.board, version, boards)
        identity = Identity(unit.serial, firmware[unit].line_to(ports[unit]))
        registry.enrol([identity], unit.board, version, "demo")
        registry.configure(Scope(unit.serial), {1: unit.model, 2: 2})
        traffic = traffic_of(registry.units_in(Scope(unit.serial))[0])
        route = "behind the relay" if unit.has_relay else "connected directly"
        say(f"enrolled {unit.serial}: an emulated {unit.board} with {version}, {traffic}, {route}")
    return firmware


def demo(
    releases: PastReleases, sparrowd: Path, relay_outputs: Path, folder: Path, stay_seconds: int
) -> ExitStatus:
    """Leaves a copy of the fleet's page in `folder`, and then serves it for `stay_seconds`."""
    files = [str(_EXAMPLE / f"{name}.hl") for name in _FILES]
    with ExitStack() as stack:
        # The keys live only as long as the demo does.
        state = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        registry = stack.enter_context(open_registry(state, create=True))
        server = stack.enter_context(processes.server(sparrowd, state))
        relay = stack.enter_context(
            processes.relay(relay_outputs, (processes.LOOPBACK, server.port))
        )
        url = stack.enter_context(serving_page(state, WebSettings()))
        say(f"the page is at {url}")
        ports = {unit: relay.port if unit.has_relay else server.port for unit in _UNITS}
        firmware = _enrol(releases, registry, ports)
        for defines in ([], ["REPORTS_MEMORY"]):
            images, status = build_images(
                releases, sparrowd, units_of(registry), Sources(files, defines)
            )
            if status:
                return status
            registry.register("compressor", images, _LABELS)

        first = assign(registry, "compressor@1", _ALL)
        for unit in _UNITS:
            stack.enter_context(firmware[unit].emulated(registry.page_of(unit.serial), ports[unit]))
        _await_build(registry, first, has_update=False)
        _await_build(
            registry, assign(registry, "compressor@2", _ALL, plan=_STAGES), has_update=True
        )
        _expect(
            f"the roll-out is done, {_STAGES}",
            lambda: rollouts.unfinished_in(registry, _ALL.group) is None,
        )
        roll_back(registry, _ALL)
        _await_build(registry, first, has_update=False)

        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as response:
            page = response.read()
        names_every_unit = all(unit.serial.encode() in page for unit in _UNITS)
        if not names_every_unit or page.count(b"<polyline") < len(_UNITS):
            raise ReportedError("the page does not show every unit with a plot")
        (folder / "fleet.html").write_bytes(page)
        say(f"the page shows it all; a copy is {folder / 'fleet.html'}")
        time.sleep(stay_seconds)
    return ExitStatus.OK
