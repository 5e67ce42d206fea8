"""A build tool: writes the reference manual of some targets, as a page, as JSON and as tests."""

import argparse
import json
import sys
import tomllib
from pathlib import Path

import jinja2

from tools.manual.entries import collect, examples


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for option in ("--hhc", "--since", "--page", "--entries", "--examples"):
        parser.add_argument(option, type=Path)
    for option in ("--targets", "--library", "--pages"):
        parser.add_argument(option, type=Path, nargs="+")
    arguments = parser.parse_args()

    entries = collect(arguments.hhc, arguments.targets, arguments.library, arguments.pages)
    for version, names in tomllib.loads(arguments.since.read_text()).items():
        for name in entries.keys() & names.split():
            entries[name].since = version
    if lacking := [name for name, entry in entries.items() if not entry.texts]:
        sys.exit(f"error: these public names have no documentation: {' '.join(lacking)}")
    # Only the project's own manual has entries. A user's builtins belong to no release.
    if arguments.entries:
        if lacking := [name for name, entry in entries.items() if not entry.since]:
            sys.exit(f"error: {arguments.since} lacks the first release of: {' '.join(lacking)}")
        arguments.entries.write_text(
            json.dumps({name: vars(entry) for name, entry in entries.items()})
        )
        arguments.examples.write_text(examples(entries))

    version = json.loads(arguments.targets[0].read_bytes())["version"]
    template = Path(__file__).with_name("manual.html").read_text()
    page = jinja2.Template(template, autoescape=True, undefined=jinja2.StrictUndefined)
    arguments.page.write_text(page.render(version=version, entries=entries.values()))


if __name__ == "__main__":
    main()
