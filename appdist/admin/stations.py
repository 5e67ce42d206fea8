"""Starts the server, a relay and emulated units as processes, which do not outlive their parent."""

import json
import os
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from appdist.admin.database import database_in
from support.children import tied
from support.errors import ToolError

LOOPBACK = "127.0.0.1"
_RELAY_HEAP = 2 << 20


@contextmanager
def _running(command: Sequence[str | Path], **options: Any) -> Iterator["subprocess.Popen[bytes]"]:  # noqa: ANN401
    with subprocess.Popen(tied(command), **options) as process:
        try:
            yield process
        finally:
            process.kill()


@dataclass(frozen=True)
class Station:
    process: "subprocess.Popen[bytes]"
    port: int


def _once_listening(process: "subprocess.Popen[bytes]", name: str) -> Station:
    line = process.stdout.readline() if process.stdout else b""
    if not line.startswith(b"listening on port "):
        raise ToolError(f"{name} did not start {line.decode(errors='replace')}".strip())
    return Station(process, int(line.split()[-1]))


@contextmanager
def server(
    program: Path,
    folder: Path,
    port: int = 0,
    options: Sequence[str] = (),
    log: IO[bytes] | None = None,
) -> Iterator[Station]:
    command = [str(program), f"--port={port}", *options, "--", str(database_in(folder))]
    with _running(command, stdout=subprocess.PIPE, stderr=log) as process:
        yield _once_listening(process, "the server")


@contextmanager
def relay(
    outputs: Path, upstream: tuple[str, int], listen: tuple[str, int] = (LOOPBACK, 0)
) -> Iterator[Station]:
    """On an emulated `bluegiga`. `outputs` is where Bazel has put it."""
    hhi = outputs / "platforms/boards/bluegiga/full_hhi"
    command = [
        "qemu-arm",
        str(hhi),
        f"--heap={_RELAY_HEAP}",
        "--stack=65536",
        str(outputs / "appdist/relay/relay.hlo"),
    ]
    with _running(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        if process.stdin:
            process.stdin.write("{} {} {} {}\n".format(*listen, *upstream).encode())
        yield _once_listening(process, "the relay")


@dataclass(frozen=True)
class FieldFirmware:
    elf: Path

    @property
    def board(self) -> dict[str, Any]:
        return dict(json.loads(self.elf.with_suffix(".json").read_bytes())["board"])

    @property
    def is_linux(self) -> bool:
        return bool(self.board["os"] == "linux")

    def line_to(self, port: int) -> str:
        return f"tcp {LOOPBACK} {port}" if self.is_linux else "console"

    @contextmanager
    def emulated(
        self,
        page: Path,
        port: int,
        store: Path | None = None,
        options: Sequence[str] = (),
        output: IO[bytes] | int = subprocess.DEVNULL,
    ) -> Iterator["subprocess.Popen[bytes]"]:
        """A blank unit. Its console, if that is its line, is wired to the TCP `port`."""
        board = self.board
        command = [*board["emulator"], str(self.elf)]
        if not self.is_linux:
            command.insert(-1, "-kernel")
            command += ["-nodefaults", "-display", "none", "-serial", "chardev:line", *options]
            command += [
                "-chardev",
                f"socket,id=line,host={LOOPBACK},port={port},reconnect=1,nodelay=on",
            ]
            place = f"addr={board['provisioning_origin']},force-raw=on"
            command += ["-device", f"loader,{place},file={str(page).replace(',', ',,')}"]
        environment = {key: it for key, it in os.environ.items() if not key.startswith("HEDGEHOG_")}
        environment |= {"HEDGEHOG_PAGE": str(page)} | (
            {"HEDGEHOG_STORE": str(store)} if store else {}
        )
        with _running(
            command,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.DEVNULL,
        ) as process:
            yield process


def comes_true(condition: Callable[[], object], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.03)
    return True
