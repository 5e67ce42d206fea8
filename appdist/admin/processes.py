"""Starts the server and a relay as processes, which do not outlive their parent."""

import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from appdist.admin.database import database_in
from support.children import tied_to_parent
from support.errors import ToolError
from support.exit_status import ExitStatus

LOOPBACK = "127.0.0.1"
_RELAY_HEAP = 2 << 20


@contextmanager
def running(command: Sequence[str | Path], **options: Any) -> Iterator["subprocess.Popen[bytes]"]:  # noqa: ANN401
    with subprocess.Popen(tied_to_parent(command), **options) as process:
        try:
            yield process
        finally:
            process.kill()


@dataclass(frozen=True)
class Listener:
    """A running server or relay, and the port that it listens on."""

    process: "subprocess.Popen[bytes]"
    port: int


def _wait_until_listening(process: "subprocess.Popen[bytes]", name: str) -> Listener:
    line = process.stdout.readline() if process.stdout else b""
    if not line.startswith(b"listening on port "):
        raise ToolError(f"{name} did not start {line.decode(errors='replace')}".strip())
    return Listener(process, int(line.split()[-1]))


@contextmanager
def server(
    program: Path,
    folder: Path,
    port: int = 0,
    options: Sequence[str] = (),
    log: IO[bytes] | None = None,
) -> Iterator[Listener]:
    command = [str(program), f"--port={port}", *options, "--", str(database_in(folder))]
    with running(command, stdout=subprocess.PIPE, stderr=log) as process:
        yield _wait_until_listening(process, "the server")


@contextmanager
def relay(
    outputs: Path, upstream: tuple[str, int], listen: tuple[str, int] = (LOOPBACK, 0)
) -> Iterator[Listener]:
    """Runs the relay on an emulated `bluegiga`. `outputs` is Bazel's output folder."""
    hhi = outputs / "platforms/boards/bluegiga/full_hhi"
    command = [
        "qemu-arm",
        str(hhi),
        f"--heap={_RELAY_HEAP}",
        "--stack=65536",
        str(outputs / "appdist/relay/relay.hlo"),
    ]
    with running(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        if process.stdin:
            process.stdin.write("{} {} {} {}\n".format(*listen, *upstream).encode())
        yield _wait_until_listening(process, "the relay")


def wait_until(condition: Callable[[], object], seconds: float) -> bool:
    """Polls `condition`, and returns whether it became true within `seconds`."""
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.03)
    return True


def wait_for_exit(process: "subprocess.Popen[bytes]") -> ExitStatus:
    """Waits for the process to exit.

    Interrupting this command is the normal way to stop it, and counts as success.
    """
    with suppress(KeyboardInterrupt):
        return ExitStatus.UNTESTED if process.wait() else ExitStatus.OK
    return ExitStatus.OK
