import pytest

from support.errors import InputError
from versions.ledger import append_event, read_ledger
from versions.number import Version

# As format 1 stores it. Every later release must read this very text.
FORMAT_1 = f"""{{"format": 1}}
{{"event": "released", "version": "3.0.10a", "date": "2026-01-01", "commit": "{"a" * 40}", \
"tools": ["g++ 12"], "firmware": {{"host-full.elf": "00"}}}}
{{"event": "released", "version": "3.0.9b", "date": "2026-01-02", "commit": "{"b" * 40}", \
"tools": [], "firmware": {{}}}}
{{"event": "retired", "version": "3.0.9b", "date": "2026-01-03"}}
{{"event": "withdrawn", "version": "3.0.10a", "date": "2026-01-04", "reason": "loses data"}}
"""


@pytest.fixture
def path(tmp_path):
    return tmp_path / "ledger.jsonl"


@pytest.mark.parametrize("text", [FORMAT_1, "\ufeff" + FORMAT_1.replace("\n", "\r\n\r\n")])
def test_format_1_reads_whole_and_in_version_order(path, text):
    path.write_text(text, encoding="utf-8")
    old, new = read_ledger(path)
    assert (str(old.version), old.retired, old.withdrawn) == ("3.0.9b", True, "")
    assert (str(new.version), new.retired, new.withdrawn) == ("3.0.10a", False, "loses data")
    assert (new.commit, new.date, new.tools) == ("a" * 40, "2026-01-01", ["g++ 12"])
    assert new.firmware == {"host-full.elf": "00"}


def test_an_event_is_appended_even_if_the_last_line_has_no_end(path):
    path.write_text(FORMAT_1.strip())
    append_event(path, "retired", Version.parse("3.0.10a"))
    assert path.read_text().startswith(FORMAT_1)
    assert read_ledger(path)[1].retired


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (FORMAT_1, "", ":1: the ledger is empty"),
        ('"format": 1', '"format": 99', ":1: format 99 needs a newer"),
        ('{"event": "retired"', "<<<<<<< HEAD", ":4: not JSON"),
        ("3.0.9b", "3.0.10a", ":3: 3.0.10a is released a second time"),
        ("a" * 40, "v3.0.10", ":2: a release must pin a whole commit"),
        ('"retired", "version": "3.0.9b"', '"retired", "version": "3.0.9c"', ":4: 3.0.9c has not"),
        ('"reason"', '"why"', ":5: the field 'reason' is missing"),
    ],
)
def test_a_fault_is_named_with_its_line(path, old, new, message):
    path.write_text(FORMAT_1.replace(old, new))
    with pytest.raises(InputError, match="ledger.jsonl" + message):
        read_ledger(path)
