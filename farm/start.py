"""The program that `./hh` runs. A project's `./hh` finds Hedgehog by this file's label."""

import sys
from pathlib import Path

SOURCE_ROOT = Path(__file__).resolve().parent.parent
sys.path[:0] = [str(SOURCE_ROOT), str(SOURCE_ROOT / "version-matrix")]
# Bazel fetches a repository again if a file appears in it.
sys.dont_write_bytecode = "--project" in sys.argv

from farm.cli.main import main  # noqa: E402
from support.command import run_command  # noqa: E402

if __name__ == "__main__":
    sys.exit(run_command(lambda: main(sys.argv[1:])))
