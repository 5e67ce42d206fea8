import pytest

from support.errors import InputError
from tools.scenario.candump import read_candump

FIRST = "(1712000000.000000) can0 001#\n"
STAMP = "(1712000000.250000)"
CLASSIC = {
    "123#DEad": "00000123dead",
    "123#": "00000123",
    "123#11.22": "000001231122",
    "00000123#11 R": "8000012311",
    "1FFFFFFF#11 T": "9fffffff11",
    "123#0102030405060708_E": "000001230102030405060708",
    "7FF#R": "400007ff",
    "7FF#R R": "400007ff",
    "7FF#R2 T": "400007ff0000",
    "18FEF100#R8_9": "d8fef100" + "00" * 8,
    " 123   [0] ": "00000123",
    "      123   [2]  11 22": "000001231122",
    " 18FEF100   [1]  01": "98fef10001",
    " 123   [2]  remote request": "400001230000",
    " 123   {2}  11 22": "000001231122",
    " 123   {F}  01 02 03 04 05 06 07 08": "000001230102030405060708",
    " 123   {9}  remote request": "40000123" + "00" * 8,
    " RX - -  123   [1]  11": "0000012311",
    " TX - -  123   [1]  11": "0000012311",
    " 123   [0]                            ''": "00000123",
    " 123   [5]  27 20 41 42 60            '' AB`'": "000001232720414260",
    " 123   [3]  33`22`11": "00000123112233",
    " 123   [2]  42`41                     `BA`": "000001234142",
    " 123   [2]  00010001 10000000": "000001231180",
    " 123   [2]  10000000`00010001      `..`": "000001231180",
}
ERRORS = [
    "20000004#0004000000000000",
    "20000004#0004000000000000 R",
    " 20000004   [8]  00 04 00 00 00 00 00 00   ERRORFRAME",
    " RX - -  20000040   {8}  00`00`00`00`00`00`00`00   ERRORFRAME\n\tbus-off",
    " 2000020E   [8]  03 04 02 00 00 00 60 00   ERRORFRAME\n\tlost-arbitration{at bit 3}\n"
    "\tcontroller-problem{rx-error-warning}\n\tprotocol-violation{{frame-format-error}{}}\n"
    "\terror-counter-tx-rx{{96}{0}}",
    " 20000000   [8]  00 00 00 00 00 00 00 00   ERRORFRAME\n\t",
]
FD_AND_XL = [
    "123##1",
    "18FEF100##5" + "AB" * 64 + " T",
    "00242#81:00:00000000#1122",
    " 123  [02]  11 22",
    " RX B E  123  [12] " + " 11" * 12,
    " 242 [0100] (00|81:00:00000000)" + " 11" * 64 + " ...",
]


@pytest.fixture
def read(tmp_path):
    def read(text, interface="", timestamps="", encoding="utf-8"):
        (tmp_path / "a.log").write_bytes(text.encode(encoding))
        frames = read_candump(tmp_path / "a.log", interface, timestamps)
        return [(moment, frame.hex()) for moment, frame in frames]

    return read


def stamped(*stamps):
    return "".join(f" ({stamp})  can0  001   [0] \n" for stamp in stamps)


def moments(frames):
    return [moment for moment, _ in frames]


@pytest.mark.parametrize("frame", CLASSIC)
def test_a_classic_frame_is_read_in_every_layout(read, frame):
    assert read(f"{FIRST}{STAMP} can0 {frame}\n")[1:] == [(250_000, CLASSIC[frame])]


@pytest.mark.parametrize("frame", ERRORS)
def test_an_error_frame_is_left_out(read, frame, caplog):
    assert moments(read(f"{FIRST}{STAMP} can0 {frame}\n{STAMP} can0 002#")) == [0, 250_000]
    assert not caplog.text


@pytest.mark.parametrize("frame", FD_AND_XL)
def test_fd_and_xl_frames_are_left_out_with_a_warning(read, frame, caplog):
    assert read(f"{FIRST}{STAMP} can0 {frame}\n") == [(0, "00000001")]
    assert "a.log:2: a program gets only classic frames" in caplog.text
    assert "(1 in all)" in caplog.text
    with pytest.raises(InputError, match=r"a\.log:1: .* can0 has no others"):
        read(f"{STAMP} can0 {frame}\n")


@pytest.mark.parametrize(
    "line",
    [
        *(f"{STAMP} can1 {frame}" for frame in [*CLASSIC, *ERRORS, *FD_AND_XL, "800#1", "?", ""]),
        *("(0000000000.000000) can1 123#", "(9999999999.000000) can1 123#", "(1:2) can1 123#"),
        "  can1  123   [1]  11",
    ],
)
def test_another_interface_never_rejects_a_log(read, line, caplog):
    frames = read(f"{line}\n{FIRST}{line}\n{STAMP} can0 002#\n{line}", "can0")
    assert frames == [(0, "00000001"), (250_000, "00000002")]
    assert not caplog.text


def test_the_buses_of_one_log_stay_in_step(read):
    assert read(f"{FIRST}{STAMP} can1 002#", "can1") == [(250_000, "00000002")]


@pytest.mark.parametrize(
    "line",
    [
        f" {STAMP}  \x1b[1m\x1b[34mcan0\x1b[0m  123   [1]  11",
        f" {STAMP}  \x1b[1m\x1b[34mcan0  123   [1]  11\x1b[0m",
        f" \x1b[1m\x1b[34m{STAMP}  can0  123   [1]  11\x1b[0m",
        "DROPCOUNT: dropped 2 CAN frames on 'can0' socket (total drops 2)\n"
        f"can0: interface down\n\n# A remark\n{STAMP}   can0 123#11\n^C",
    ],
)
def test_colours_and_notes_change_nothing(read, line):
    assert read(FIRST + line)[1:] == [(250_000, "0000012311")]


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_log_reads_the_same_however_it_was_saved(read, encoding, line_end):
    text = f"Jyväskylä, truck 7\n$ candump -ta can0\n\n{FIRST}{STAMP} can0 002#\n"
    assert moments(read(text.replace("\n", line_end), encoding=encoding)) == [0, 250_000]


@pytest.mark.parametrize(
    ("stamps", "kind", "expected"),
    [
        (["0000000012.000000", "0000000012.000001"], "", [0, 1]),
        (["1712000000.000000400", "1712000000.000002100"], "", [0, 2]),
        (["2024-02-29 23:59:59.900000", "2024-03-01 00:00:00.100000"], "", [0, 200_000]),
        (["5.000000", "5.000900", "5.000800", "5.001000"], "", [0, 900, 900, 1000]),
        (["000.000000", "000.000005"], "", [0, 5]),
        ([f"000.{tick:06}" for tick in range(17)], "", list(range(17))),
        (["000.000000", "000.000005", "000.000007"], "zero", [0, 5, 7]),
        (["000.000000", "000.000005", "000.000002"], "delta", [0, 5, 7]),
    ],
)
def test_each_kind_of_time_stamp_is_read(read, stamps, kind, expected):
    assert moments(read(stamped(*stamps), timestamps=kind)) == expected


def test_the_compact_layout_never_has_deltas(read):
    assert moments(read("".join(f"(000.00000{tick}) can0 001#\n" for tick in (0, 5, 5)))) == [
        0,
        5,
        5,
    ]


def test_deltas_of_other_interfaces_take_time(read):
    log = stamped("000.000000") + " (000.000005)  can1  001   [0] \n" + stamped("000.000002")
    assert moments(read(log, "can0", "delta")) == [0, 7]


@pytest.mark.parametrize(
    "gaps", [[100] * 40, [100, 101], [100, 99], range(1, 16), [*range(1, 30), 28]]
)
def test_stamps_that_may_be_deltas_are_refused(read, gaps):
    with pytest.raises(InputError, match=r'a\.log:\d+: .*-td.* timestamps = "zero" or "delta"'):
        read(stamped("000.000000", *(f"000.{gap:06}" for gap in gaps)))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("can0 123#00", "no time stamp"),
        ("  can0  123   [1]  00", "no time stamp"),
        ("(2024-13-01 00:00:00.000000) can0 123#", "not a time stamp"),
        ("(1711999999.000000) can0 123#", "the time goes back"),
        ("(9712000000.000000) can0 123#", "or leaps"),
        (f"{STAMP} can1 123#", "the log has both 'can0' and 'can1'"),
        (f"{STAMP} can0 800#", "too large for an identifier"),
        (f"{STAMP} can0 60000000#", "too large for an identifier"),
        (f"{STAMP} can0 123#112", "not a frame"),
        (f"{STAMP} can0 123#{'11' * 9}", "not a frame"),
        (f"{STAMP} can0 123 [3] 11 22", "length is 3, but it has 2 bytes"),
        (f"{STAMP} can0 123 [1] 11 22", "length is 1, but it has 2 bytes"),
        (f"{STAMP} can0 123 [1] 00010002", "not a byte"),
        ("(1712000000.25", "not a line as candump"),
        ("Truck 8", "not a line as candump"),
    ],
)
def test_a_bad_line_is_refused_with_its_number(read, line, message):
    with pytest.raises(InputError, match=rf"a\.log:2: .*{message}"):
        read(FIRST + line)


def test_a_broken_first_frame_is_not_taken_for_a_title(read):
    with pytest.raises(InputError, match=r"a\.log:1: .* not a line as candump"):
        read(FIRST[5:] + FIRST)


def test_a_log_without_the_interface_names_those_that_it_has(read):
    with pytest.raises(InputError, match="no frames of can1, only of 'can0'"):
        read(FIRST, "can1")
    with pytest.raises(InputError, match="holds no frames as candump"):
        read("time,id,data\n")
