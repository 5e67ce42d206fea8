"""What `./hh` runs. Until the set-up is done, only Python's own modules can be imported."""

import importlib
import sys
from pathlib import Path

HOME = Path(__file__).resolve().parent.parent
sys.path[:0] = [str(HOME), str(HOME / "version-matrix")]
# Bazel fetches a repository again if a file appears in it.
sys.dont_write_bytecode = "--project" in sys.argv

from farm.arguments import parse_arguments  # noqa: E402
from farm.setup import Installer  # noqa: E402
from farm.workspace import Workspace  # noqa: E402
from support.command import run_command  # noqa: E402
from support.errors import InputError  # noqa: E402

_OF_HEDGEHOG_ITSELF = ("bench", "fuzz", "gate", "package", "release", "test")


def main() -> int:
    arguments = parse_arguments(sys.argv[1:])
    module, function = arguments.command.split(":")
    root = (arguments.project or HOME).resolve()
    if root != HOME and module in _OF_HEDGEHOG_ITSELF:
        raise InputError("that is for Hedgehog's own checkout; ./hh farm tests a project")
    installer = Installer(may_install=not arguments.no_install)
    installer.debian_packages(arguments.packages)
    out = arguments.out.absolute() if arguments.out else root / "out"
    command = getattr(importlib.import_module(f"farm.{module}"), function)
    return int(command(Workspace(root, out, installer), arguments))


if __name__ == "__main__":
    sys.exit(run_command(main))
