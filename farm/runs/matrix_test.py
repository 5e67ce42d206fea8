from farm.runs.matrix import latest, window
from versions.ledger import append_event, read_ledger
from versions.number import Version


def ledger_of(path, versions, retired=""):
    path.write_text('{"format": 1}\n')
    for version in versions.split():
        append_event(
            path, "released", Version.parse(version), commit="0" * 40, tools=[], firmware={}
        )
    for version in retired.split():
        append_event(path, "retired", Version.parse(version))
    return read_ledger(path)


def test_the_window_has_four_releases_at_most(tmp_path):
    def chosen(versions, retired="", choose=window):
        releases = choose(ledger_of(tmp_path / "ledger", versions, retired))
        return " ".join(str(release.version) for release in releases)

    versions = "3.0.0a 3.0.9a 3.0.10a 3.1.0a 3.1.0z 3.1.0aa 3.0.9b"
    assert chosen(versions) == "3.0.9b 3.0.10a 3.1.0z 3.1.0aa"
    assert chosen(versions, retired="3.1.0aa 3.0.10a") == "3.0.0a 3.0.9b 3.1.0a 3.1.0z"
    assert chosen(versions, choose=latest) == "3.0.10a 3.1.0aa"
    assert chosen("3.0.0a") == "3.0.0a"
    assert chosen("") == ""
