"""Finds the firmware of a board in a configuration, either of which may be a user's own."""

from dataclasses import dataclass

from farm.labels import output_of, tagged
from farm.workspace import Workspace, check_known
from hil.errors import InputError


@dataclass(frozen=True)
class Target:
    label: str
    board: str
    config: str

    @property
    def stem(self) -> str:
        """The path of its files among Bazel's outputs, less their suffix."""
        return output_of(f"{self.label.partition(':')[0]}:{self.board}-{self.config}")


def all_targets(workspace: Workspace) -> list[Target]:
    others = "+ @hedgehog//platforms/boards/..." if workspace.is_project else "- //tests/boards/..."
    return [
        Target(label, tagged(it["tags"], "board"), tagged(it["tags"], "config"))
        for label, it in workspace.bazel.rules(rf'attr(tags, "\bconfig=", //... {others})')
    ]


def find_target(workspace: Workspace, board: str, config: str) -> Target:
    targets = all_targets(workspace)
    check_known("board", [board], {it.board for it in targets})
    check_known("configuration", [config], {it.config for it in targets if it.board == board})
    found = [it for it in targets if (it.board, it.config) == (board, config)]
    if len(found) > 1:
        raise InputError(f"both {found[0].label} and {found[1].label} are {board} in {config}")
    return found[0]
