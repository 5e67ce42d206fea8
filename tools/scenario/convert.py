"""The build tool of `hh_scenario`: convert NAME SCENARIO.toml OUT.hl."""

import sys
from pathlib import Path

from support.errors import InputError
from tools.scenario.scenario_file import scenario_source

if __name__ == "__main__":
    try:
        text = f"(def ({sys.argv[1]})\n {scenario_source(Path(sys.argv[2]))})\n"
    except InputError as error:
        sys.exit(str(error))
    Path(sys.argv[3]).write_text(text)
