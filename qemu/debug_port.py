"""QEMU's debug port, which speaks GDB's remote serial protocol."""

import socket
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property

from hil.link.board import LinkError
from hil.link.session import LinkTimeouts

_INTERRUPT = b"\x03"
_BYTES_PER_PACKET = 2000  # QEMU takes 4,096 characters, and a byte is two.


def _packet(text: bytes) -> bytes:
    return b"$%s#%02x" % (text, sum(text) & 0xFF)


class DebugPort:
    def __init__(self, listener: socket.socket) -> None:
        """QEMU must have connected to `listener` by the time that this is first used."""
        self._listener = listener
        self._resources = ExitStack()
        self._unread = b""

    @cached_property
    def _connection(self) -> socket.socket:
        self._listener.settimeout(LinkTimeouts.silence)
        connection = self._resources.enter_context(self._listener.accept()[0])
        connection.settimeout(LinkTimeouts.silence)
        return connection

    def close(self) -> None:
        self._resources.close()

    @contextmanager
    def halted(self) -> Iterator[None]:
        """Memory can be reached only while the machine stands still. Its clock stops too."""
        try:
            self._connection.sendall(_INTERRUPT)
            self._reply()
            yield
            self._connection.sendall(_packet(b"c"))
        except OSError as error:
            raise LinkError(f"the emulator's debug port failed: {error}") from error

    def read(self, address: int, size: int) -> bytes:
        requests = [
            b"m%x,%x" % (address + offset, min(_BYTES_PER_PACKET, size - offset))
            for offset in range(0, size, _BYTES_PER_PACKET)
        ]
        return b"".join(bytes.fromhex(reply.decode()) for reply in self._ask(requests))

    def write(self, places: dict[int, bytes]) -> None:
        """Stores each run of bytes at its address."""
        requests = []
        for address, data in places.items():
            for offset in range(0, len(data), _BYTES_PER_PACKET):
                part = data[offset : offset + _BYTES_PER_PACKET]
                requests.append(b"M%x,%x:%s" % (address + offset, len(part), part.hex().encode()))
        self._ask(requests)

    def _ask(self, requests: Sequence[bytes]) -> list[bytes]:
        self._connection.sendall(b"".join(map(_packet, requests)))
        replies = [self._reply() for _ in requests]
        for reply in replies:
            if not reply or reply.startswith(b"E"):
                raise OSError(f"it answered {reply.decode()!r}")
        return replies

    def _reply(self) -> bytes:
        """The next packet's text. Acknowledgements and checksums are passed over."""
        while b"#" not in self._unread:
            data = self._connection.recv(65536)
            if not data:
                raise OSError("it was closed")
            self._unread += data
        text, _, self._unread = self._unread.partition(b"#")
        return text.partition(b"$")[2]
