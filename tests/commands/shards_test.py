"""`./hh farm --shard` and `./hh merge`."""

import shutil

import pytest


def cases(project):
    found = project.report("report.json")["results"]
    return sorted(
        (result["board"], result["config"], result["suite"], result["case"], result["status"])
        for result in found
    )


def shard(project, folder, share, *filters, expect=0):
    project.hh("farm", "--shard", share, *filters, expect=expect)
    return shutil.copytree(project.out / "farm", folder / share.replace("/", " of "))


def test_the_merged_shards_are_the_whole_run_and_none_may_be_missing(scratch, tmp_path):
    host = ["--board", "host"]
    scratch.hh("farm", *host, expect=0)
    whole, matrix = cases(scratch), scratch.report("matrix.json")
    parts = [shard(scratch, tmp_path, f"{index}/3", *host) for index in (1, 2, 3)]
    assert "shard 3 of 3 --board host only" in scratch.report("index.html")
    assert len(cases(scratch)) < len(whole) * 0.6

    scratch.hh("merge", tmp_path, expect=0)
    assert (cases(scratch), scratch.report("matrix.json")) == (whole, matrix)
    assert "Compilers against interpreters" in scratch.report("index.html")

    assert "shard 2 of 3 is missing" in scratch.hh("merge", parts[0], parts[2], expect=3).stdout
    assert "shard 2 of 3 is missing" in scratch.report("junit.xml")
    assert "nothing was tested" in scratch.hh("merge", tmp_path / "absent", expect=3).stdout
    assert "are both shard 1 of 3" in scratch.hh("merge", tmp_path, parts[0], expect=2).stderr
    (parts[1] / "report.json").write_text('{"shard": {"index": 2')
    assert "not a whole report" in scratch.hh("merge", tmp_path, expect=2).stderr
    assert not (scratch.out / "farm/report.json").exists()


def test_a_red_shard_stays_red_and_one_of_other_sources_is_refused(scratch, tmp_path):
    chosen = ["--board", "host", "--suite", "queue"]
    old = shard(scratch, tmp_path / "old", "1/2", *chosen)
    scratch.edit("stdlib/core/queue.hl", "(reverse ($queue-back queue))", "($queue-back queue)")
    parts = [shard(scratch, tmp_path, share, *chosen, expect=1) for share in ("1/2", "2/2")]
    assert "FAILED queue/" in scratch.hh("merge", *parts, expect=1).stdout
    assert "differ in sources" in scratch.hh("merge", old, parts[1], expect=2).stderr


@pytest.mark.parametrize("share", ["0/2", "3/2", "1", "1/9999"])
def test_a_share_that_cannot_be_is_wrong_usage(scratch, share):
    scratch.hh("farm", "--shard", share, expect=2)
