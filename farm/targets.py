"""Finds the firmware of a board in a configuration, either of which may be a user's own."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from farm.labels import output_of, tagged
from farm.workspace import Workspace
from support.errors import InputError
from support.options import check_known

_PROOFS = ("stdlib:all", "tests/conformance:all", "tests/language:all")


@dataclass(frozen=True)
class Target:
    label: str
    board: str
    config: str

    @property
    def stem(self) -> str:
        """The path of its files among Bazel's outputs, less their suffix."""
        return output_of(f"{self.label.partition(':')[0]}:{self.board}-{self.config}")


@cache
def declared_rules(workspace: Workspace) -> Sequence[tuple[str, dict[str, Any]]]:
    """The farm's tests and the firmware, from one query, since Bazel takes a while over each."""
    others = "- //tests/boards/..."
    if workspace.is_project:
        others = " ".join(f"+ @hedgehog//{it}" for it in ("platforms/boards/...", *_PROOFS))
    tags = r"\[farm, firmware=|\bconfig="
    return list(workspace.bazel.rules(f'attr(tags, "{tags}", //... {others})'))


def all_targets(workspace: Workspace) -> list[Target]:
    return [
        Target(label, tagged(it["tags"], "board"), tagged(it["tags"], "config"))
        for label, it in declared_rules(workspace)
        if "farm" not in it["tags"]
    ]


def find_target(workspace: Workspace, board: str, config: str) -> Target:
    targets = all_targets(workspace)
    check_known("board", [board], {it.board for it in targets})
    check_known("configuration", [config], {it.config for it in targets if it.board == board})
    found = [it for it in targets if (it.board, it.config) == (board, config)]
    if len(found) > 1:
        raise InputError(f"both {found[0].label} and {found[1].label} are {board} in {config}")
    return found[0]
