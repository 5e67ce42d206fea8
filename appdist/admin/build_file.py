"""A published build as one file, to carry it to a server that has no compilers."""

import base64
import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from appdist.admin.registry import Image, check_name
from support.errors import InputError

_FORMAT = 1
_MAX_BYTES = 256 << 20


@dataclass(frozen=True)
class Build:
    application: str
    images: Sequence[Image]
    labels: Mapping[int, str]


def _checksum(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def write_build(path: Path, build: Build) -> None:
    content = {
        "application": build.application,
        "labels": {str(field): label for field, label in build.labels.items()},
        "images": [
            vars(image) | {"data": base64.b64encode(image.data).decode()} for image in build.images
        ],
    }
    path.write_text(json.dumps({"format": _FORMAT, "sha256": _checksum(content), "build": content}))


def _build(content: dict[str, Any]) -> Build:
    check_name("application", content["application"])
    images = [
        Image(**image | {"data": base64.b64decode(image["data"])}) for image in content["images"]
    ]
    labels = {int(field): label for field, label in content["labels"].items()}
    return Build(content["application"], images, labels)


def read_build(path: Path) -> Build:
    try:
        if path.stat().st_size > _MAX_BYTES:
            raise InputError(f"{path} has more than {_MAX_BYTES >> 20} MiB")
        file = json.loads(path.read_bytes())
        if file["format"] > _FORMAT:
            raise InputError(f"{path} has format {file['format']}; this Hedgehog reads {_FORMAT}")
        if _checksum(file["build"]) != file["sha256"]:
            raise InputError(f"{path} is damaged: it does not match its checksum")
        return _build(file["build"])
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise InputError(f"{path} is not a file that publish --output wrote") from error


def remove_old_build(path: Path) -> None:
    """Removes an earlier build file at `path`, and refuses to remove any other file.

    If the new build fails its tests, the old file must not be mistaken for it.
    """
    if not path.parent.is_dir():
        raise InputError(f"there is no folder {path.parent}")
    if path.exists():
        try:
            read_build(path)
        except InputError as error:
            raise InputError(f"will not overwrite {path}, which is not a build") from error
        path.unlink()
