from pathlib import Path

import pytest

from rules.python.check_imports import faults


@pytest.mark.parametrize(
    ("source", "fault"),
    [
        ("import os\nfrom support.text import printable\nfrom support import text, helper", None),
        ("from support.absent import name", ":1: the deps in BUILD do not provide support/absent"),
        ("from support import absent", ":1: the deps in BUILD do not provide support/absent"),
        ("def f():\n    import farm.cli", ":2: this folder may not use farm/"),
        ("from versions.ledger import LEDGER", ":1: this folder may not use version-matrix/"),
    ],
)
def test_an_import_must_be_allowed_and_provided(tmp_path, monkeypatch, source, fault):
    monkeypatch.chdir(tmp_path)
    Path("support").mkdir()
    Path("support/text.py").touch()
    Path("support/__init__.py").write_text("def helper(): ...")
    Path("a.py").write_text(source)
    found = faults(Path("a.py"), ["farm", "support", "version-matrix"], ["support"])
    assert list(found) == ([f"a.py{fault}"] if fault else [])
