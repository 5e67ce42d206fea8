"""Lets a blank emulated unit fetch an image from a server of its own, and start it."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from appdist.admin.assignments import assign
from appdist.admin.fields import Fields
from appdist.admin.provisioning import Identity
from appdist.admin.registry import Image, Registry, Scope, open_registry
from appdist.admin.stations import comes_true, server
from appdist.builds.field_firmware import FieldFirmware
from hil.link.board import RigError
from versions.fleet.trial_start import SECONDS_IN_A_SCENARIO, StartFailure

NEVER_CALLS = StartFailure(
    "it never calls the server, so a unit would not keep it; see sparrow-machines"
)
_SECONDS_TO_BOOT = 120
_SECONDS_TO_CALL = 30
_SECONDS_TO_WATCH = 3


def _known(registry: Registry, column: str) -> str:
    """What the server knows of the one unit."""
    return str(registry.rows(f"SELECT {column} FROM units")[0][0] or "")


def _trouble(registry: Registry) -> str:
    return _known(registry, "coalesce(failure, refusal)")


def _failure(registry: Registry, has_called: bool) -> StartFailure | None:
    """A unit reports an error's name, the image's checksum, and code offsets."""
    if report := _known(registry, "failure"):
        error, *numbers = report.split()
        offsets = [int(offset) for offset in numbers[1:]]
        return StartFailure(error, error, offsets, error == "out-of-memory", has_called)
    refusal = _known(registry, "refusal")
    return StartFailure(refusal) if refusal else None


@dataclass(frozen=True)
class Rehearsal:
    """Each method says why the image would not do in the field, if it would not."""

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
            server(self.sparrowd, registry.folder, log=log) as station,
        ):
            image, scope = self.image, Scope("trial")
            identity = Identity("trial", self.firmware.line_to(station.port))
            registry.enrol([identity], image.board, image.interpreter, "trial")
            registry.configure(scope, self.settings)
            registry.register("it", [image], {})
            assign(registry, "it", scope, trial_seconds=86400)
            with self.firmware.emulated(registry.page_of("trial"), station.port):
                if not comes_true(lambda: _known(registry, "contact"), _SECONDS_TO_BOOT):
                    raise RigError(f"the emulated {image.board} never called its server")
                yield registry

    def run(self) -> StartFailure | None:
        with self._booted() as registry:
            # The time for fetching goes with the size: a board gets 1 KB a second at the least.
            seconds = _SECONDS_TO_CALL + len(self.image.data) / 1000
            comes_true(lambda: _trouble(registry) or _known(registry, "is_application"), seconds)
            if not _trouble(registry) and not _known(registry, "is_application"):
                return NEVER_CALLS
            comes_true(lambda: _trouble(registry), _SECONDS_TO_WATCH)
            # Its sessions are the bootstrap's, the application's if it called, and the bootstrap's.
            return _failure(registry, has_called=int(_known(registry, "epoch")) > 2)

    def run_in_scenario(self) -> StartFailure | None:
        """There the program cannot reach the server. When it ends, the bootstrap calls again."""
        with self._booted() as registry:

            def progress() -> str:
                return _known(registry, "epoch || ' ' || sequence")

            def goes_on() -> bool:
                before = progress()
                return comes_true(lambda: progress() != before, SECONDS_IN_A_SCENARIO)

            while _known(registry, "epoch") == "1" and not _trouble(registry) and goes_on():
                pass  # It is fetching the image.
            failure = _failure(registry, has_called=False)
            return None if failure and failure.error == "never-healthy" else failure
