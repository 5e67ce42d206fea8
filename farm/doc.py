"""`./hh doc`."""

import difflib
import json
import textwrap
from argparse import Namespace

from farm.workspace import Workspace
from support.errors import InputError
from support.exit_status import ExitStatus
from support.terminal import say


def doc(workspace: Workspace, arguments: Namespace) -> ExitStatus:
    built = workspace.build("//rules/manual") / "rules/manual"
    if arguments.name is None:
        page = workspace.reports(name="manual") / "reference.html"
        page.write_bytes((built / page.name).read_bytes())
        say(f"the manual is {page}")
        return ExitStatus.ALL_WELL
    entries = json.loads((built / "reference.json").read_bytes())
    if (entry := entries.get(arguments.name)) is None:
        near = ", ".join(difflib.get_close_matches(arguments.name, entries))
        raise InputError(f"there is no {arguments.name!r}" + f"; near it are {near}" * bool(near))
    texts = [*entry["texts"], f"A {entry['kind']} since {entry['since']}: {entry['where']}."]
    parts = [*(textwrap.fill(it, 96, break_on_hyphens=False) for it in texts), *entry["cases"]]
    print(entry["heading"] or entry["name"], textwrap.indent("\n\n".join(parts), "  "), sep="\n")
    return ExitStatus.ALL_WELL
