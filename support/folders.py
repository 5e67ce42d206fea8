"""Where Hedgehog's sources, caches and lasting state are."""

import os
from pathlib import Path

SOURCE_ROOT = Path(__file__).resolve().parent.parent
"""The top of Hedgehog's own sources."""


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "hedgehog"


def state_folder() -> Path:
    """The default place of a rig's history and of a fleet."""
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state") / "hedgehog"
