import math

import pytest

from hil.run.skips import Skip, allow_skips, read_skips, skips_of, write_skips
from hil.run.suite import Case, LineTable, Place
from support.errors import InputError

LARGE = Skip("list", "microbit", "full", "stdlib/core/list.hl", 'l\u00e4rge"', 20000)
OTHER = Skip("avl", "microbit", "minimal", "stdlib/core/avl.hl", "deep", 17000)


@pytest.fixture
def path(tmp_path):
    write_skips(tmp_path / "skips.jsonl", [LARGE, OTHER])
    return tmp_path / "skips.jsonl"


def test_a_list_is_written_in_order_with_a_line_for_each_skip(path):
    assert read_skips(path) == [OTHER, LARGE]
    assert path.read_text().splitlines()[:2] == [
        '{"format": 1}',
        '{"suite": "avl", "board": "microbit", "config": "minimal", "file": "stdlib/core/avl.hl", '
        '"case": "deep", "bytes": 17000}',
    ]


def test_a_byte_order_mark_blank_lines_and_crlf_change_nothing(path):
    path.write_bytes(b"\xef\xbb\xbf\r\n" + path.read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert read_skips(path) == [OTHER, LARGE]


def test_no_file_lists_nothing(tmp_path):
    assert read_skips(tmp_path / "skips.jsonl") == []


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format": 1', '"format": 2', ":1: this Hedgehog reads"),
        ('{"suite": "avl"', '<<<<<<< HEAD\n{"suite": "avl"', ":2: not JSON"),
        ("17000", '"17000"', ":2: the field 'bytes' must be a whole number"),
        ('"board": "microbit", "config": "full"', '"config": "full"', ":3: the field 'board'"),
        ("20000}", "20000}\n[]", ":4: expected a JSON object"),
    ],
)
def test_a_mistake_is_named_with_its_line(path, old, new, message):
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(InputError, match=f"skips.jsonl{message}"):
        read_skips(path)


def test_only_the_listed_cases_of_that_target_are_allowed():
    names = [LARGE.case, OTHER.case]
    cases = [Case(name, Place("", 0), "checks", b"", b"", LineTable([]), "") for name in names]
    own = skips_of([LARGE, OTHER], "list", "microbit", "full")
    assert [case.listed_bytes for case in allow_skips(cases, own)] == [20000, 0]
    assert [case.listed_bytes for case in allow_skips(cases, None)] == [math.inf] * 2
