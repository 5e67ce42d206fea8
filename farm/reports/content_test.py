"""The commit, the symbols, and the text of the summary and the page."""

import json
import subprocess
from types import SimpleNamespace

from farm.reports.page import results_data, slowest_suites
from farm.reports.revision import Revision
from farm.reports.sizes import sizes_of
from farm.reports.summary import code, summary
from hil.run.results import Result, Status

ASSEMBLY = """
.text
alias: work.part.1: .skip 8
.size alias, 8
.size work.part.1, 8
.data
table: .skip 4
.size table, 4
.bss
_ZN2hh6bufferE: .skip 16
.size _ZN2hh6bufferE, 16
"""


def test_the_revision_of_a_tree(tmp_path):
    def git(*words):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        command = ["git", *identity, "-c", "commit.gpgsign=false", *words]
        return subprocess.check_output(command, cwd=tmp_path, text=True).strip()

    assert Revision.of_tree(tmp_path) == Revision()
    git("init", "-q")
    assert Revision.of_tree(tmp_path) == Revision()
    (tmp_path / ".gitignore").write_text("ignored/\n")
    git("add", ".")
    git("commit", "-qm", "Start")
    clean = Revision.of_tree(tmp_path)
    assert clean == Revision(git("rev-parse", "HEAD"), is_clean=True)

    for folder in ("ignored", "reports"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "file").touch()
    assert Revision.of_tree(tmp_path / "ignored") == Revision()
    assert Revision.of_tree(tmp_path, [tmp_path / "reports/file"]) == clean
    assert not Revision.of_tree(tmp_path, [tmp_path / "reports/another"]).is_clean
    edited = Revision.of_tree(tmp_path)
    assert edited == clean.unless_changed(edited) == Revision(clean.commit, is_clean=False)


def test_symbols_are_read_once_for_each_build(tmp_path):
    elf = tmp_path / "firmware.elf"
    subprocess.run(["as", "-o", elf], input=ASSEMBLY, text=True, check=True)
    facts = {"flash_used": 12, "flash_bytes": 99, "ram_used": 20, "ram_bytes": 99, "stand_in": None}
    built = SimpleNamespace(board="b", config="c", elf=elf, build_id=b"1", **facts)
    known = sizes_of({"target": built})
    assert known["target"]["symbols"] == {
        "flash": {"work": 8, "table": 4},
        "ram": {"table": 4, "hh::buffer": 16},
    }
    elf.unlink()
    assert sizes_of({"target": built}, known) == known
    built.build_id = b"2"
    assert sizes_of({"target": built}, known)["target"]["symbols"] is None


def test_text_cannot_leave_its_code_span():
    assert code("a\n\n# <b>@all\x1b") == "`a # <b>@all\\x1b`"
    assert code("`a`` [b](c)") == "``` `a`` [b](c) ```"


def test_the_summary_is_bounded():
    long = "x" * 5000
    text = summary("red", long, Revision(), None, [long] * 99, [(long,) * 3] * 999, [long] * 99)
    assert len(text) < 10_000
    assert "and 989 more" in text


def test_text_cannot_leave_the_pages_data():
    data = results_data([Result("b", "c", "qemu", "s", "</script>", Status.FAILED, "<!--")])
    assert "<" not in data
    assert {"</script>", "<!--"} < set(json.loads(data)["texts"])


def test_the_slowest_suite_has_the_largest_sum():
    times = [("one", 3), ("two", 2), ("two", 2)]
    results = [
        Result("b", "c", "qemu", name, "", Status.PASSED, seconds=seconds)
        for name, seconds in times
    ]
    assert slowest_suites(results, 1) == [(("two", "b", "c"), 4)]
