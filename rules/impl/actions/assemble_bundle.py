"""A build tool: copies a bundle's files into its folder, and writes the manifest."""

import hashlib
import json
import shutil
import sys
from pathlib import Path


def checksum(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def main(plan_file: Path, folder: Path) -> None:
    plan = json.loads(plan_file.read_bytes())
    for place, source in plan["files"].items():
        (folder / place).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, folder / place)
    manifest = {
        "format": 1,
        "version": plan["version"],
        "tools": [line for path in plan["tools"] for line in Path(path).read_text().splitlines()],
        "cores": plan["cores"],
        "firmware": [place for place in plan["files"] if Path(place).match("firmware/*.json")],
        "library": plan["library"],
        "suites": plan["suites"],
        "language_suites": plan["language_suites"],
        "compiler": {source: checksum(Path(path)) for source, path in plan["compiler"].items()},
        "sha256": {place: checksum(folder / place) for place in sorted(plan["files"])},
    }
    (folder / "manifest.json").write_text(json.dumps(manifest, indent=1) + "\n")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
