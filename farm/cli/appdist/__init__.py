"""The commands of `./hh appdist`."""

from farm.cli.appdist import administer, emulate, firmware, publish, relay
from farm.cli.command import CommandGroup

GROUP = CommandGroup(
    "appdist",
    "send applications to units in the field",
    [publish.COMMAND, emulate.COMMAND, firmware.COMMAND, relay.COMMAND],
    administer.add_commands,
)
