import csv
import io
from pathlib import Path

import pytest

from support.errors import InputError
from versions.fleet.fleet_file import read_fleet

SAMPLE = Path("examples/fleet/units.csv").read_text()
ROWS = list(csv.reader(io.StringIO(SAMPLE)))
UNITS = {
    "aplicom-full-3.0.0": ["001022"],
    "microbit-minimal-3.0.0": ["000417", "000418"],
    "aplicom-full-3.0.1": ["001023"],
    "bluegiga-full-3.0.1": ["BG-0007"],
    "lm3s6965evb-full-3.0.1": ["020001", "020002"],
}
LAYOUTS = {
    "plain": ROWS,
    "title": [['Fleet; Jyväskylä, "December"', "", ""], [], *ROWS],
    "blank rows": [row for filled in ROWS for row in ([""] * 5, filled, [])],
    "column order": [["", *reversed(row), ""] for row in ROWS],
    "letter case": [[cell.upper() for cell in row] for row in ROWS],
    "padded": [[f" {cell} " for cell in row] for row in ROWS],
    "wrapped cells": [[cell.replace(" ", "\n") for cell in row] for row in ROWS],
    "other headings": [["Serial no.", "board", "Config", "Interpreter", "Version"], *ROWS[1:]],
    "text formulas": [ROWS[0], *([f'="{row[0]}"', *row[1:]] for row in ROWS[1:])],
    "comments": [["# Exported in December"], *ROWS, ["# End"]],
    "pasted twice": ROWS + ROWS,
}


@pytest.fixture
def read(tmp_path):
    def read(data):
        (tmp_path / "units.csv").write_bytes(data)
        return {
            str(group): serials for group, serials in read_fleet(tmp_path / "units.csv").items()
        }

    return read


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_the_sample_reads_alike_however_it_was_saved(read, layout, separator, encoding):
    for line_end, quoting in (
        ("\n", csv.QUOTE_MINIMAL),
        ("\r\n", csv.QUOTE_MINIMAL),
        ("\r", csv.QUOTE_ALL),
    ):
        text = io.StringIO()
        writer = csv.writer(text, delimiter=separator, lineterminator=line_end, quoting=quoting)
        writer.writerows(LAYOUTS[layout])
        assert read(text.getvalue().encode(encoding)) == UNITS


@pytest.mark.parametrize(
    "version",
    [
        "3.1.2000",
        "03.01.00",
        "2003.1.1",
        "3/1/2000",
        "2000-01-03",
        "3-Jan",
        "36528",
        "3.1",
        '"3,1"',
    ],
)
def test_a_version_turned_into_a_date_or_number_is_refused_with_its_row(read, version):
    text = "Title\n\n" + SAMPLE.replace("3.0.1,Truck", version + ",Truck")
    with pytest.raises(InputError, match=r"units.csv:7: row 7: .* a date or a number"):
        read(text.encode())


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("001022", "1.02E+11", ":4: row 4: a spreadsheet rounded the serial"),
        ("001022", "1.02E11", ":4: row 4: a spreadsheet rounded the serial"),
        ("001022", "#N/A", ":4: row 4: the serial is a spreadsheet's error"),
        ("001022", "001\a022", ":4: row 4: the serial .* invisible character"),
        ("001022", "1,022", ":4: row 4: this row has more cells"),
        ("aplicom", "aplicöm", ":4: row 4: the board is not UTF-8"),
        ("Board", "Boardµ", ":1: no column is headed board$"),
        ("001022", "", ":4: row 4: the serial is missing"),
        ("001022", "Ä1", ":4: row 4: the serial is not UTF-8"),
        ("001023", "001022", ":5: row 5: row 4 has unit '001022' as aplicom-full-3.0.0"),
        (",full,3.0.1,Truck 8", "", ":5: row 5: the configuration is missing"),
        ("Truck 7", '"Truck 7', ":4: this row's quotes do not match"),
        ("Board", "Bored", ":1: no column is headed board$"),
        ("Site", "board", ":1: two columns are the board"),
        (SAMPLE, "PK\3\4\0\0", ":1: no column .* must be CSV"),
        (SAMPLE, "", ":1: no column"),
        (SAMPLE.partition("\n")[2], "", " lists no units"),
    ],
)
def test_a_fault_is_named_with_its_line(read, old, new, message):
    with pytest.raises(InputError, match="units.csv" + message):
        read(SAMPLE.replace(old, new).encode("cp1252"))
