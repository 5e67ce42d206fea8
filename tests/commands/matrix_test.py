"""`./hh matrix`, with and without a fleet."""

import json
import subprocess

import pytest

from tests.commands.project import Project

LEDGER = "version-matrix/ledger.jsonl"
HEADINGS = "serial,board,configuration,interpreter version\n"


def force_release(copy, version):
    """Writes a release straight into the ledger, as if the release gate had missed its fault.

    The entry names older build tools than the current ones.
    """
    copy.declare(version)
    event = {"event": "released", "version": version, "date": "2026-01-01", "commit": copy.commit()}
    names = ("host-full.elf", "host-minimal.elf")
    event |= {"tools": ["an older g++"], "firmware": dict.fromkeys(names, "00")}
    copy.write(LEDGER, (copy.root / LEDGER).read_text() + json.dumps(event) + "\n")
    copy.commit()


def observed(copy):
    cells = copy.report("matrix.json")["cells"]
    return {
        (cell["compiler"], cell["interpreter"], cell["image_config"]): cell["observed"]
        for cell in cells
        if cell["config"] == "full"
    }


def ask(copy, rows, *options, expect):
    (copy.out / "units.csv").write_text(HEADINGS + rows)
    copy.hh("matrix", "--fleet", copy.out / "units.csv", *options, expect=expect)
    groups = json.loads((copy.out / "fleet/fleet.json").read_bytes())["groups"]
    return {group["serials"][0]: group for group in groups}


def test_a_faulty_release_is_broken_until_withdrawn_and_gone_when_retired(released):
    released.edit("stdlib/core/queue.hl", "(reverse ($queue-back queue))", "($queue-back queue)")
    force_release(released, "3.7.9aa")
    released.git("checkout", "HEAD~2", "--", "stdlib")
    done = released.hh("matrix", expect=1)
    assert "BROKEN 3.7.9aa for host-full on 3.7.9 host-full: queue/" in done.stdout
    cells = observed(released)
    assert cells["3.7.9aa", "3.7.9", "full"] == "broken"
    assert cells["3.7.9z", "3.7.9", "full"] == cells["3.7.9aa+dev", "3.7.9", "full"] == "runs"
    assert cells["3.7.9z", "3.7.9", "minimal"] == "refused"
    unit = ask(released, "1,host,full,3.7.9\n", expect=0)["1"]
    assert (unit["compiler"], unit["notes"]) == ("3.7.9z", ["3.7.9aa did not pass on host-full"])

    released.hh("release", "withdraw", "3.7.9aa", "--reason", "<b>reorders</b> queues", expect=0)
    released.hh("matrix", expect=0)
    assert observed(released) == cells
    assert "withdrawn:</b> &lt;b&gt;reorders" in released.report("matrix.html")
    assert "| 3.7.9aa (withdrawn) | **broken** |" in released.report("matrix.md")
    assert " runs\n" not in released.hh("matrix", expect=0).stderr, "all is cached"

    released.hh("release", "retire", "3.7.9aa", expect=0)
    released.hh("matrix", expect=0)
    assert "broken" not in observed(released).values()
    released.hh("matrix", "--all", expect=0)
    assert observed(released) == cells

    released.hh("release", "withdraw", "3.7.9", "--reason", "all of it", expect=0)
    assert ask(released, "1,host,full,3.7.9\n", expect=1)["1"]["verdict"] == "withdrawn"
    released.commit()
    released.git("checkout", "HEAD~1", "--", LEDGER)
    refused = released.hh("matrix", "--fleet", released.out / "units.csv", expect=1)
    assert "'withdrawn 3.7.9z' was removed" in refused.stderr


def test_an_interpreter_that_accepts_what_it_should_refuse_is_broken(released):
    released.edit(
        "vm/image_header.cc", "stamp.version != version", "stamp.version.major != version.major"
    )
    force_release(released, "3.7.10a")
    assert "should have been refused as wrong-version" in released.hh("matrix", expect=1).stdout
    cells = observed(released)
    assert cells["3.7.9z", "3.7.10", "full"] == "broken"
    assert cells["3.7.9z", "3.7.10", "minimal"] == "broken", "refused, but for the wrong reason"
    assert cells["3.7.10a", "3.7.9", "full"] == "refused"


def test_a_release_that_rebuilds_differently_is_flagged(released):
    released.edit(LEDGER, '"host-full.elf": "', '"host-full.elf": "0')
    assert "NOT REPRODUCED 3.7.9z" in released.hh("matrix", expect=1).stdout


def test_a_shallow_clone_is_told_the_cure(released, tmp_path):
    released.git("clone", "-q", "--depth=1", released.root.as_uri(), str(tmp_path / "shallow"))
    clone = Project(tmp_path / "shallow", tmp_path / "out", released.cache_home)
    assert "git fetch --unshallow" in clone.hh("matrix", expect=2).stderr


def test_a_fix_for_an_old_interpreter_is_released_and_then_recommended(released):
    old = released.git("rev-parse", "HEAD~1")
    last = "HH_GUEST_BUILTINS(HH_BUILTIN_DECLARATION)"
    added = 'HH_BUILTIN_DECLARATION("digest", "i", GrantedStream, "For a test.")'
    released.edit("platforms/guests/guests.h", last, f"{last} {added}")
    released.edit("tools/manual/since.toml", "\n\n", '\n\n"3.7.10a" = "digest"\n')
    released.cut("3.7.10a")
    units = "old,host,full,3.7.9\nnew,host,full,3.7.10\n"
    assert ask(released, units, expect=0)["old"]["compiler"] == "3.7.9z"

    released.git("switch", "-q", "-c", "fix", old)
    released.edit(
        "stdlib/core/queue.hl", "(= (queue-length queue) 0)", "(not (queue-length queue))"
    )
    released.declare("3.7.9aa")
    released.commit()
    released.git("switch", "-q", "main")
    assert "Since 3.7.9z:" in released.hh("release", "check", "fix", expect=0).stdout
    assert "git merge -s ours fix" in released.hh("release", "cut", "fix", expect=2).stderr
    released.git("merge", "-q", "-s", "ours", "-m", "Join the fix", "fix")
    released.hh("release", "cut", "fix", expect=0)
    released.commit()

    answer = ask(released, units, expect=0)
    assert (answer["old"]["compiler"], answer["new"]["compiler"]) == ("3.7.9aa", "3.7.10a")
    assert "Nothing since 3.7.10a" in released.hh("release", "check", expect=0).stdout
    released.hh("matrix", expect=0)
    assert "From 3.7.9 to 3.7.10: builtin digest was added in full." in released.report("matrix.md")

    released.write("app.hl", "(pr (catch (digest 0) stream-exception 0))")
    answer = ask(released, units, "--app", "app.hl", expect=1)
    lack = "app.hl:1:13: interpreter 3.7.9 for host-full lacks the builtin 'digest'"
    assert (answer["old"]["notes"], answer["old"]["image"]) == ([lack], None)
    assert answer["new"]["verdict"] == "no tests"


class TestApplication:
    UNITS = "007,host,full,3.7.9\n008,Host,MINIMAL,3.7.9\n"

    def test_what_is_unknown_is_flagged_and_the_rest_is_answered(self, released):
        answer = ask(
            released, self.UNITS + "<i>9,host,full,2.1.0\n10,toaster,full,3.7.9\n", expect=1
        )
        verdicts = {serial: group["verdict"] for serial, group in answer.items()}
        assert verdicts == {
            "007": "ok",
            "008": "ok",
            "<i>9": "unknown version",
            "10": "unknown target",
        }
        assert "&lt;i&gt;9" in (released.out / "fleet/fleet.html").read_text()

    def test_only_images_that_passed_are_left(self, released):
        app = ["--app", "examples/fleet/tank.hl"]
        answer = ask(released, self.UNITS, *app, expect=0)
        assert answer["008"]["notes"] == ["2 of 2 tests passed"]
        command = [
            released.out / "release/3.7.9z/bin/hhi",
            released.out / "fleet" / answer["007"]["image"],
        ]
        assert subprocess.check_output(command) == b"fill=65\n"

        answer = ask(released, self.UNITS, *app, "-D", "SIGNED", expect=1)
        assert "lacks the builtin 'crypto-hash'" in answer["008"]["notes"][0]
        assert [image.name for image in released.out.glob("fleet/images/*.hlo")] == [
            "host-full-3.7.9.hlo"
        ]

    @pytest.mark.parametrize(
        ("source", "verdict"),
        [
            ("(def-test a (fail-unless t)) (def-test b (fail-unless nil))", "tests fail"),
            ("(def-test a (fail-unless t)) (car 1)", "does not start"),
            ("(prnt 1)", "does not compile"),
        ],
    )
    def test_a_faulty_application_is_not_shipped(self, released, source, verdict):
        released.write("app.hl", source)
        assert ask(released, self.UNITS, "--app", "app.hl", expect=1)["007"]["verdict"] == verdict
        assert not (released.out / "fleet/images").exists()
