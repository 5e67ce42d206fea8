"""`./hh farm --baseline`, `--max-growth` and `--failed`."""

import base64
import hashlib
import json
import re
from dataclasses import replace
from xml.etree import ElementTree


def test_a_report_says_what_a_change_did_and_failed_reruns_it(scratch, tmp_path):
    project = replace(scratch, out=tmp_path / "out")
    mine = ["farm", "--board", "host", "--config", "minimal", "--suite", "mine"]
    project.hh("farm", "--failed", expect=2)
    project.add_suite("(def-test it (fail-unless nil))")
    commit = project.commit()
    assert f"commit {commit[:12]}, clean tree" in project.hh(*mine, expect=1).stdout
    baseline = project.report("report.json")
    assert (baseline["commit"], baseline["clean"]) == (commit, True)

    project.hh("farm", "--baseline", tmp_path / "absent", expect=2)
    project.add_suite("(def-test it (fail-unless t))")
    printed = project.hh("farm", "--failed", expect=0).stdout
    assert "RERUN PASSED: 1 passed" in printed
    assert "GREEN" not in printed
    assert "### Fixes\n\n- `mine/it` on `host minimal`" in project.report("summary.md")
    assert "NOTHING RUN" in project.hh("farm", "--failed", expect=0).stdout
    assert not project.report("report.json")["clean"]

    (firmware,) = baseline["firmware"]
    firmware["flash_used"] -= 40
    firmware["symbols"]["flash"]["hh::Machine::Interpret()"] -= 40
    (tmp_path / "report.json").write_text(json.dumps(baseline))
    printed = project.hh(*mine, "--baseline", tmp_path, "--max-growth", "39", expect=1).stdout
    assert "+40 hh::Machine::Interpret()" in printed
    failure = ElementTree.fromstring(project.report("junit.xml")).find(".//failure")
    assert "grew by 40 bytes" in failure.get("message")
    assert "grew by 40 bytes" in project.hh("farm", "--failed", expect=3).stderr

    page = project.report("index.html")
    script = re.search('<script type="module">(.*)</script>', page, re.DOTALL)[1]
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    assert f"script-src 'sha256-{digest}';" in page
