"""The kinds of flasher. Every module in this folder is loaded, so a new one needs no listing."""

from hil.rig.flasher import Flasher
from support.plugins import subclasses_in


def flasher_kinds() -> dict[str, type[Flasher]]:
    kinds = subclasses_in(__name__, Flasher)  # type: ignore[type-abstract]
    return {flasher.kind: flasher for flasher in kinds}
