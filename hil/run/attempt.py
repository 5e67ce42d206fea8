"""Runs one image on one board, once, and says what the board reported."""

import contextlib
import math
import struct
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import BinaryIO

from hil.link.board import Board, FirmwareHaltError, LinkError, RigError
from hil.link.firmware import RunTimeError
from hil.link.frame import Message
from hil.link.session import (
    ANY_RECORD,
    REFUSALS,
    Greeting,
    LinkTimeouts,
    RebootError,
    Record,
    Request,
    Session,
    fields,
)
from hil.link.upload import Bodies, bodies_for
from hil.run.crash import describe_crash

SLOT_BYTES = 8
_LARGEST_DEFAULT_STACK = 64 * 1024
_MOST_OPERAND_BYTES = 4096


class Ending(Enum):
    FINISHED = auto()
    FAILED = auto()
    REFUSED = auto()
    CRASHED = auto()
    REBOOTED = auto()
    OUT_OF_TIME = auto()
    TOO_MUCH_OUTPUT = auto()


@dataclass(frozen=True)
class Memory:
    stack: int
    heap: int


@dataclass(frozen=True)
class RunLimits:
    """The conditions of an attempt."""

    seconds: float = math.inf
    """The time limit by the board's clock, so a busy host does not shorten it."""
    output_bytes: float = math.inf
    deadline: float = math.inf
    """A value of `time.monotonic`. Passing it is a rig error, not a failure of the program."""
    memory: Memory | None = None
    """With None, all of the board's free memory is divided between stack and heap."""
    largest_stack: int = _LARGEST_DEFAULT_STACK
    timeouts: LinkTimeouts = field(default_factory=LinkTimeouts)
    log: BinaryIO | None = None
    """Gets every byte that the board sends."""
    on_output: Callable[[bytes], None] | None = None
    """Gets the program's output as it comes, in place of `Outcome.output`."""
    on_profile: Callable[[bytes], None] | None = None
    """Gets the profiling firmware's records."""
    is_profile_flat: bool = False
    """Whether that firmware is to count probes without their callers."""


@dataclass(frozen=True)
class Outcome:
    ending: Ending
    free_bytes: int
    output: bytes = b""
    checks: int = 0
    error: RunTimeError | None = None
    offsets: tuple[int, ...] = ()
    operands: bytes = b""
    """What caused the error, as docs/link.md has it."""
    refusal: str = ""
    crash: str = ""
    started: bool = False
    """Whether any record showed that the program ran."""
    test_began: bool = False
    """Whether the set-up code of a test's image has ended, and its body begun."""
    panic_start: int = 0
    """Where in the output the message of the last panic starts, if the image marks that."""

    @property
    def panic_message(self) -> bytes:
        is_panic = self.error is not None and self.error.name == "panic"
        return self.output[self.panic_start :] if is_panic else b""

    @property
    def short_of_memory(self) -> bool:
        ran_out = self.error is not None and self.error.name in ("out-of-memory", "stack-overflow")
        return ran_out or self.refusal == "too-large"


def whole_slots(size: int) -> int:
    return -(-size // SLOT_BYTES) * SLOT_BYTES


def attempt(board: Board, image: bytes, limits: RunLimits) -> Outcome:
    """Raises RigError, after which the board must be powered off before further use."""
    running = _Attempt(board, limits)
    try:
        return running.run(image)
    except RigError as error:
        message = "; ".join(filter(None, [board.diagnosis(), str(error)]))
        explained = RigError(message)
        if isinstance(error, LinkError) and board.is_rig_sound():
            explained = FirmwareHaltError(message)
            explained.had_greeted = running.had_greeted
        explained.failure = running.failure
        raise explained from error


def _backtrace(record: Message, before: str) -> tuple[int, ...]:
    """The counted code offsets that follow the one field `before`."""
    _, count = fields(f"{before}B", record)
    return fields(f"{before}B{count}I", record)[2:]


def _with_milestones(outcome: Outcome, record: Message, before: str) -> Outcome:
    """Adds what follows the fields `before`. Firmware before 3.1.4 sends nothing there."""
    if len(record.body) == struct.calcsize("<" + before):
        return outcome
    *_, test_began, panic_start = fields(f"{before}BI", record)
    return replace(outcome, test_began=bool(test_began), panic_start=panic_start)


class _Attempt:
    def __init__(self, board: Board, limits: RunLimits) -> None:
        self._board = board
        self._limits = limits
        self._output = bytearray()
        self._last_pieces = b""
        self._has_ended = False
        self.failure = ""
        self.had_greeted = False

    def run(self, image: bytes) -> Outcome:
        try:
            greeting, refusal = self._load(image)
        except RebootError:
            raise LinkError("the board rebooted before the program had started") from None
        outcome = Outcome(Ending.REBOOTED, greeting.free_bytes)
        with contextlib.suppress(RebootError):
            outcome = self._refused(outcome, refusal) if refusal else self._follow(outcome)
        if outcome.ending is Ending.CRASHED:
            self._board.power_off()
        elif self._has_ended and self._board.takes_images_directly:
            self._board.reusable_session = self._session, greeting
        return replace(outcome, output=bytes(self._output))

    def _load(self, image: bytes) -> tuple[Greeting, Message | None]:
        earlier, self._board.reusable_session = self._board.reusable_session, None
        if earlier:
            self._session, greeting = earlier
            self.had_greeted = True
            with contextlib.suppress(RebootError):
                return greeting, self._upload(image, greeting)
        self._session = Session(self._board.console(), self._limits.timeouts, self._limits.log)
        greeting = self._session.greet()
        self.had_greeted = True
        self._check_identity(greeting)
        if self._limits.is_profile_flat:
            self._ask(Request.COUNT_FLAT)
        return greeting, self._upload(image, greeting)

    def _check_identity(self, greeting: Greeting) -> None:
        firmware = self._board.firmware
        if greeting.build_id != firmware.build_id:
            raise RigError(
                f"the board runs build {greeting.build_id.hex()}, not {firmware.build_id.hex()}"
            )
        if (greeting.version, greeting.seed) != (firmware.version, firmware.seed):
            raise RigError("the board's version or seed is not that of its description")

    def _ask(self, request: Request, body: bytes = b"") -> Message:
        if time.monotonic() > self._limits.deadline:
            raise RigError("the time for this run is over")
        uploading = request is not Request.NEXT
        replies = {Record.ACCEPTED, Record.REFUSAL} if uploading else ANY_RECORD
        return self._session.ask(request, body, replies)

    def _upload(self, image: bytes, greeting: Greeting) -> Message | None:
        """Returns the board's refusal, if it gives one."""
        memory = self._limits.memory
        if memory is None:
            spare = max(0, greeting.free_bytes - whole_slots(len(image)))
            stack = min(spare // 4 // SLOT_BYTES * SLOT_BYTES, self._limits.largest_stack)
            memory = Memory(stack, spare - stack)
        is_direct = self._board.takes_images_directly
        bodies = Bodies() if is_direct else bodies_for(self._board, image, greeting)
        sizes = struct.pack("<III", len(image), memory.stack, memory.heap)
        requests = [(Request.LOAD, sizes + bodies.load)]
        requests += [(Request.DATA, body) for body in bodies.data]
        self._last_pieces = bodies.start
        replies = (self._ask(*request) for request in requests)
        refusal = next((reply for reply in replies if reply.type == Record.REFUSAL), None)
        if is_direct and not refusal:
            self._board.place(image, self._session, greeting)
        return refusal

    @staticmethod
    def _refused(outcome: Outcome, record: Message) -> Outcome:
        (code,) = fields("B", record)
        return replace(outcome, ending=Ending.REFUSED, refusal=REFUSALS.get(code, f"reason {code}"))

    def _follow(self, outcome: Outcome) -> Outcome:
        while True:
            record = self._ask(Request.NEXT, self._last_pieces)
            self._last_pieces = b""
            if record.type == Record.REFUSAL:
                return self._refused(outcome, record)
            outcome = replace(outcome, started=True)
            match record.type:
                case Record.OUTPUT if outcome.error:
                    operands = (outcome.operands + record.body)[:_MOST_OPERAND_BYTES]
                    outcome = replace(outcome, operands=operands)
                    if len(operands) == _MOST_OPERAND_BYTES:
                        return replace(outcome, ending=Ending.FAILED)
                case Record.PROFILE if self._limits.on_profile:
                    self._limits.on_profile(record.body)
                case Record.OUTPUT:
                    (self._limits.on_output or self._output.extend)(record.body)
                    if len(self._output) > self._limits.output_bytes:
                        return replace(outcome, ending=Ending.TOO_MUCH_OUTPUT)
                case Record.HEARTBEAT if fields("I", record)[0] > self._limits.seconds * 1000:
                    offsets = _backtrace(record, "I") if len(record.body) > 4 else ()
                    return replace(outcome, ending=Ending.OUT_OF_TIME, offsets=offsets)
                case Record.ERROR:
                    error = self._board.firmware.error(fields("B", record)[0])
                    outcome = replace(outcome, error=error, offsets=_backtrace(record, "B"))
                    outcome = _with_milestones(outcome, record, f"BB{len(outcome.offsets)}I")
                    if outcome.error and not outcome.short_of_memory:
                        self.failure = outcome.error.message
                case Record.CRASH:
                    crash = describe_crash(self._board.firmware.elf, *fields("III", record))
                    return replace(outcome, ending=Ending.CRASHED, crash=crash)
                case Record.END:
                    self._has_ended = True
                    status, checks = fields("BI", record)
                    finished = status == 0 and outcome.error is None
                    ending = Ending.FINISHED if finished else Ending.FAILED
                    outcome = _with_milestones(outcome, record, "BI")
                    return replace(outcome, ending=ending, checks=checks)
