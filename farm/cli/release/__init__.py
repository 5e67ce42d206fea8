"""The commands of `./hh release`."""

from farm.cli.command import CommandGroup
from farm.cli.release import check, cut, retire, verify, withdraw

GROUP = CommandGroup(
    "release",
    "check, cut, verify, retire or withdraw a release",
    [check.COMMAND, cut.COMMAND, verify.COMMAND, retire.COMMAND, withdraw.COMMAND],
)
