import csv
import io

import pytest

from support.errors import InputError
from tools.scenario.time_units import find_unit
from tools.scenario.trace_file import TraceOptions, read_levels

MU = "\u03bc"


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8", highest=4095, **options):
        (tmp_path / "a.csv").write_bytes(text.encode(encoding))
        samples = read_levels(tmp_path / "a.csv", highest, TraceOptions(**options))
        return [(moment, int.from_bytes(level)) for moment, level in samples]

    return read


def trace(heading, *times, separator=";"):
    return f"{heading}{separator}level\n" + "".join(f"{time}{separator}1\n" for time in times)


def moments(samples):
    return [moment for moment, _ in samples]


ROWS = [["Time (µs)", "Öldruck"], ["0", "7"], ["1250", "4095"]]
LAYOUTS = {
    "plain": ROWS,
    "title": [["Jyväskylä; 20 °C, dry"], ["Time", "14:05"], ["Time unit", "µs"], [], *ROWS],
    "title with a time": [["Time (s)", "10"], ["Date", "Monday"], *ROWS],
    "blank rows": [row for cells in ROWS for row in (["", ""], cells, [])],
    "column order": [["", *reversed(row), ""] for row in ROWS],
    "letter case": [[cell.title().replace("\u039cs", "µS") for cell in row] for row in ROWS],
    "padded": [[f" {cell} " for cell in row] for row in ROWS],
    "wrapped heading": [["Time\n(µs)", "Öl\ndruck"], *ROWS[1:]],
    "units row": [["Time", "Öldruck"], ["[µs]", "counts"], *ROWS[1:]],
    "units twice": [ROWS[0], ["µs", ""], *ROWS[1:]],
    "units of the level only": [ROWS[0], ["", "counts"], *ROWS[1:]],
    "units in cells": [["Time", "Öldruck"], ["0", "7"], ["1250 µs", "4095"]],
    "comments": [["# Time (µs)", "level"], ["# one"], ROWS[1], ["#two"], ROWS[2]],
    "pages": [["t", "a"], ["µs", "-"], ROWS[1], ["t", "a"], ["µs", "-"], ROWS[2]],
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252", "mac-roman"])
def test_a_trace_reads_the_same_however_it_was_saved(read, layout, encoding):
    for separator in ",;\t|":
        for line_end, quoting in (("\r\n", csv.QUOTE_MINIMAL), ("\r", csv.QUOTE_ALL)):
            text = io.StringIO()
            writer = csv.writer(text, delimiter=separator, lineterminator=line_end, quoting=quoting)
            writer.writerows(LAYOUTS[layout])
            assert read(text.getvalue(), encoding) == [(0, 7), (1250, 4095)]


UNITS = {
    2: ["ns", "nsec", "nanoseconds"],
    2000: ["µs", f"{MU}s", "\u33b2", "us", "uS", "usec", "µsec", "microseconds", "micros"],
    2_000_000: ["ms", "msec", "millis", "milliseconds"],
    2_000_000_000: ["s", "sec", "secs", "seconds"],
    120_000_000_000: ["min", "mins", "minutes"],
    7_200_000_000_000: ["h", "hr", "hours"],
    172_800_000_000_000: ["d", "days"],
}
HEADINGS = ["Time ({})", "time[{}]", "time_{}", "t/{}", "Time in {}", "Time, {}", "Elapsed time {}"]
HEADINGS += ["Timestamp ({})", "Zeit;x\nTime <{}>", "{}"]


@pytest.mark.parametrize(
    ("unit", "moment"), [(unit, moment) for moment, units in UNITS.items() for unit in units]
)
def test_a_unit_is_read_wherever_it_stands(read, unit, moment):
    texts = [trace(heading.format(unit), 2000) for heading in HEADINGS]
    texts += [trace("time", unit, 2000), trace("time", f"2000{unit}"), trace("t", f"2000 {unit}")]
    for text in texts:
        assert read(text) == read(text.upper()) == [(moment, 1)], text


@pytest.mark.parametrize("heading", ["timeMs", "timems", "TimeInMilliseconds", "Time (mS)"])
def test_a_heading_needs_no_spaces(read, heading):
    assert read(trace(heading, 2)) == [(2000, 1)]


@pytest.mark.parametrize(
    "heading",
    [
        *("Time", "times", "Timestamps", "t", "Time (ticks)", "Time (m)", "Time (10 ms)"),
        *("Time (?s)", "Time (\ufffds)", "Time (Âµs)", "Time (1/s)", "Time (h:mm:ss)"),
        *("Time step (ms)", "Time x10 (s)", "Time delta: ms"),
    ],
)
def test_a_missing_or_unknown_unit_is_never_taken_for_seconds(read, heading):
    with pytest.raises(InputError, match=r"a\.csv:3: 5 has no known unit under"):
        read(trace(heading, 0, 5))


def test_a_byte_that_is_not_utf_8_is_never_dropped(read):
    with pytest.raises(InputError, match=r"a\.csv:2: .*which is not UTF-8"):
        read(trace("Time (µs)", 5), "cp437")
    with pytest.raises(InputError, match=r"a\.csv:1: .* one of .*which is not UTF-8"):
        read("seconds,Öl,b\n0,1,2", "cp1252", column="l")


@pytest.mark.parametrize(
    ("separator", "heading", "times", "expected"),
    [
        (",", "seconds", ["1.250"], [1_250_000]),
        (";", "seconds", ["1,250"], [1_250_000]),
        (",", "ms", ["0.000", "1.250"], [0, 1250]),
        (";", "ms", ["1.250", "2.5"], [1250, 2500]),
        ("\t", "ms", ["0,000", "1,250"], [0, 1250]),
        (",", "us", ['"1,250"', '"1,250,000"'], [1250, 1_250_000]),
        (";", "ms", ["1.250", "1.250,5"], [1_250_000, 1_250_500]),
        (";", "us", ["1 250", "1\u00a0251", "1'252"], [1250, 1251, 1252]),
        (";", "s", ["1e-6", "2,5E-03", "1.250E+000", "+2."], [1, 2500, 1_250_000, 2_000_000]),
        (",", "ns", ["400", "1600", "1600"], [0, 2, 2]),
        (",", "time", ["0", "500ms", "1.5 s", "1 min"], [0, 500_000, 1_500_000, 60_000_000]),
        (";", "time", ["0:00:00", "0:01:02,5", "25:00:00"], [0, 62_500_000, 90_000_000_000]),
        (",", "Time (mm:ss)", ["00:00", "01:30"], [0, 90_000_000]),
        (",", "Time [hh:mm]", ["00:00", "01:30"], [0, 5_400_000_000]),
        (",", "time", ["00:00.0", "01:30.5"], [0, 90_500_000]),
        (",", "time", ["2024-02-29 23:59:59.5", "2024-03-01T00:00:01"], [0, 1_500_000]),
        (",", "time", ["2024-03-31T00:59:59Z", "2024-03-31T03:00:00+02:00"], [0, 1_000_000]),
        (";", "time", ["31.1.2024 23:59", "1.2.2024 0:00"], [0, 60_000_000]),
        (",", "time", ["1/2/2024 11:59:59 AM", "1/2/2024 12:00:00 PM"], [0, 1_000_000]),
        (",", "Date,Time", ["2024/1/31,23:59:59", "2024/2/1,0:00:01"], [0, 2_000_000]),
        (",", "Date,Time (mm:ss)", ["2024/1/1,0:00", "2024/1/1,0:05"], [0, 5_000_000]),
        (",", "date", ["2024-01-31", "2024-02-01"], [0, 86_400_000_000]),
    ],
)
def test_times_are_read_as_they_were_meant(read, separator, heading, times, expected):
    assert moments(read(trace(heading, *times, separator=separator))) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", ":1: no column is headed seconds"),
        ("Sample,H\n1,10", ":1: no column is headed seconds"),
        ("0,1\n1,2", ":1: no column is headed seconds"),
        ("Delta time (ms),a\n0,1", ":1: no column is headed seconds"),
        ("\u2206t (ms),a\n0,1", ":1: no column is headed seconds"),
        ("seconds,a,b\n0,1,2", ":1: there must be one column of levels; .* 'a', 'b'"),
        ("time,hours\n0,1", ":1: there must be one column of times"),
        ("seconds,microseconds,a\n0,1,2", ":1: there must be one column of times"),
        ("Time (s),Timestamp\n0,1", ":1: .* both of these look like times"),
        ("Time,a\nticks,V\n0,1", ":2: 'ticks' is neither a time nor one of the units"),
        ("Time (s),a\nms,V\n0,1", ":2: the heading, the row of units and"),
        ("Time (s),a\n5 ms,1", ":2: '5 ms' is not in the unit of its column"),
        ("Time,a\n5 m,1", ":2: the unit of '5 m' is not one of"),
        ("Time,a\n5 ms,1\n6,1", ":3: 6 has no known unit"),
        ("seconds,a\n2,1\n1,1", ":3: the time 1 goes back"),
        ("seconds,a\n-1,1", ":2: the time -1 is not from 0 .* from_first_row"),
        ("seconds,a\n1712000000,1", ":2: the time 1712000000 is not from 0"),
        ("seconds,a\n1e999,1", ":2: the time 1e999 is not from 0"),
        ("seconds,a\n0,1\nNaN,1", ":3: 'NaN' is not a number"),
        ("seconds,a\n0,1\n#N/A,1", ":3: '#N/A' is not a number"),
        ("seconds,a\n0,1\nTotal,1", ":3: 'Total' is not a number"),
        ("seconds,a\n,1", ":2: the time is missing"),
        ("seconds,a\n1", ":2: the level is missing"),
        ("seconds,a\n\n0,4096", ":3: the level 4096 is not"),
        ("seconds,a\n0,-1", ":2: the level -1 is not"),
        ("seconds,a\n0,2.5", ":2: the level 2.5 is not"),
        ("seconds,a\n0,3 V", ":2: '3 V' is not a number"),
        ("seconds;a\n0;2.000", ":2: 2.000 may be 2 or 2000"),
        ("seconds;a\n0;1,234", ":2: 1,234 may be 1.234 or 1234"),
        ('seconds,a\n"1,250",1', ":2: 1,250 may be 1.25 or 1250"),
        ("seconds;a\n1.250;1", ":2: 1.250 may be 1.25 or 1250"),
        ("seconds\ta\n1.250\t1", ":2: 1.250 may be 1.25 or 1250"),
        ("us,a\n0,1\n1.000,1", ":3: 1.000 may be 1 or 1000"),
        ("ms;a\n1,250;1", ":2: 1,250 may be 1.25 or 1250"),
        ("seconds;a\n0.5;1\n1,250;1", ":3: 1,250 may be 1.25 or 1250"),
        ("seconds,a\n1,5,7", ":2: this row has more cells"),
        ("seconds,a,\n1,5,7", ":2: 7 has no heading"),
        ('seconds,a\n0,1\n"1,1\n2,1', ":3: this row's quotes do not match"),
        ("time,a\n14:05:09,1", ":2: 14:05:09 may be the scenario's start"),
        ("time,a\n0:00,1", ":2: 0:00 may be hours and minutes, or minutes and seconds"),
        ("time,a\n0:00:00,1\n0:61:00,1", ":3: '0:61:00' is not a time"),
        ("time,a\n0:00:00,1\n5 s,1", ":3: 5 s is a number, but the first row has a clock time"),
        ("time,a\n1/2/2024 0:00,1\n1/3/2024 0:00,1", ":3: the order of day, month and year"),
        ("time,a\n2023-02-29 0:00,1", ":2: there is no date 2023-02-29"),
        ("time,a\n2024-01-01 0:00Z,1\n2024-01-01 1:00,1", ":3: .* a time with a time zone"),
        ("seconds,a\n", " holds no samples"),
    ],
)
def test_a_wrong_or_ambiguous_trace_is_refused_with_its_line(read, text, message):
    with pytest.raises(InputError, match=r"a\.csv" + message):
        read(text)


def test_levels_have_several_spellings(read):
    assert read("s,a\n0,7.0\n0,0xFFF\n0,1e3\n0,2.000") == [(0, 7), (0, 4095), (0, 1000), (0, 2)]
    assert read("s;a\n0;TRUE\n0;low\n0;1.000", highest=1) == [(0, 1), (0, 0), (0, 1)]


@pytest.mark.parametrize("heading", ["t", "hours", "timer", "Time on"])
def test_a_level_may_have_a_name_like_that_of_a_time(read, heading):
    assert read(f"seconds,{heading}\n1,2") == [(1_000_000, 2)]


def test_a_column_can_be_chosen(read):
    assert read("seconds,a,B\n0,1,2", column="b") == [(0, 2)]
    assert read("seconds,A+,A-,A\n0,1,2,3", column="A-") == [(0, 2)]
    assert read("T,min,Time (s),Date\n9,8,1,2024-01-01", column="min") == [(1_000_000, 8)]


def test_options_settle_what_the_file_leaves_open(read):
    assert read("Zeit [ms],a\n5,1", time_column="zeit ms") == [(5000, 1)]
    assert read("Time (ticks),a\n5,1", time_unit=find_unit("ms")) == [(5000, 1)]
    assert read("ms;a\n1.250;1.234", decimal=",") == [(1_250_000, 1234)]
    assert read("ms;a\n1.250;1,234", decimal=".") == [(1250, 1234)]
    assert moments(read(trace("ms", -2, 1), from_first_row=True)) == [0, 3000]
    assert moments(read(trace("time", "0:01:00"), from_first_row=True)) == [0]
    assert moments(read(trace("time", "0:01:00"), from_first_row=False)) == [60_000_000]


def test_an_option_that_the_file_contradicts_is_refused(read):
    with pytest.raises(InputError, match=r"a\.csv:1: .* do not agree"):
        read(trace("Time (s)", 1), time_unit=find_unit("ms"))
    with pytest.raises(InputError, match=r"a\.csv:2: 1\.5 does not have the scenario's decimal"):
        read(trace("Time (s)", 1.5), decimal=",")
