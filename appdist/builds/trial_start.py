"""Lets a blank emulated unit fetch an image from a server of its own, and start it."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from appdist.admin.assignments import assign
from appdist.admin.fields import Fields
from appdist.admin.processes import server, wait_until
from appdist.admin.provisioning import Identity
from appdist.admin.registry import Image, Registry, Scope, open_registry
from appdist.builds.field_firmware import FieldFirmware
from hil.link.board import RigError
from versions.fleet.trial_start import SECONDS_IN_A_SCENARIO, StartFailure

NEVER_CALLS = StartFailure(
    "it never calls the server, so a unit would not keep it; see sparrow-machines"
)
_SECONDS_TO_BOOT = 120
_SECONDS_TO_CALL = 30
_SECONDS_TO_WATCH = 3


def _unit_column(registry: Registry, column: str) -> str:
    """Returns a column or SQL expression for the only unit, as text. NULL and 0 give ""."""
    return str(registry.rows(f"SELECT {column} FROM units")[0][0] or "")


def _failure_or_refusal(registry: Registry) -> str:
    return _unit_column(registry, "coalesce(failure, refusal)")


def _failure(registry: Registry, has_called: bool) -> StartFailure | None:
    """Parses the unit's failure report: an error's name, the image's checksum, and offsets."""
    if report := _unit_column(registry, "failure"):
        error, *numbers = report.split()
        offsets = [int(offset) for offset in numbers[1:]]
        return StartFailure(error, error, offsets, error == "out-of-memory", has_called)
    refusal = _unit_column(registry, "refusal")
    return StartFailure(refusal) if refusal else None


@dataclass(frozen=True)
class TrialStart:
    """Tries an image on an emulated unit.

    Each `run` method returns why the image would fail in the field, or None if it started well.
    """

    image: Image
    settings: Fields
    firmware: FieldFirmware
    sparrowd: Path

    @contextmanager
    def _booted(self) -> Iterator[Registry]:
        with (
            tempfile.TemporaryDirectory() as scratch,
            open_registry(Path(scratch), create=True) as registry,
            Path(scratch, "log").open("wb") as log,
            server(self.sparrowd, registry.folder, log=log) as listener,
        ):
            image, scope = self.image, Scope("trial")
            identity = Identity("trial", self.firmware.line_to(listener.port))
            registry.enrol([identity], image.board, image.interpreter, "trial")
            registry.configure(scope, self.settings)
            registry.register("it", [image], {})
            assign(registry, "it", scope, trial_seconds=86400)
            with self.firmware.emulated(registry.page_of("trial"), listener.port):
                if not wait_until(lambda: _unit_column(registry, "contact"), _SECONDS_TO_BOOT):
                    raise RigError(f"the emulated {image.board} never called its server")
                yield registry

    def run(self) -> StartFailure | None:
        with self._booted() as registry:
            # Allow time for the download: a board fetches at least 1 KB a second.
            seconds = _SECONDS_TO_CALL + len(self.image.data) / 1000
            wait_until(
                lambda: _failure_or_refusal(registry) or _unit_column(registry, "is_application"),
                seconds,
            )
            if not _failure_or_refusal(registry) and not _unit_column(registry, "is_application"):
                return NEVER_CALLS
            wait_until(lambda: _failure_or_refusal(registry), _SECONDS_TO_WATCH)
            # The epoch counts sessions. The bootstrap opens one before the application starts and
            # one after it fails, so a third means that the application called the server.
            return _failure(registry, has_called=int(_unit_column(registry, "epoch")) > 2)

    def run_in_scenario(self) -> StartFailure | None:
        """Runs an image that is wrapped in a scenario, where it cannot reach the server.

        When the program ends, the bootstrap calls the server again and reports the result.
        """
        with self._booted() as registry:

            def progress() -> str:
                return _unit_column(registry, "epoch || ' ' || sequence")

            def makes_progress() -> bool:
                before = progress()
                return wait_until(lambda: progress() != before, SECONDS_IN_A_SCENARIO)

            while (
                _unit_column(registry, "epoch") == "1"
                and not _failure_or_refusal(registry)
                and makes_progress()
            ):
                pass  # The unit is still fetching the image.
            failure = _failure(registry, has_called=False)
            if failure and failure.error == "never-healthy":
                return None  # A program that cannot reach the server cannot report its health.
            return failure
