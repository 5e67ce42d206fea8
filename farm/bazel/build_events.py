"""Reads Bazel's build event stream."""

import json
import re
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlparse

from farm.bazel.labels import plain

_COMPLAINT_CHARACTERS = 2000
_COMPLETED = re.compile(rb'^{"id":{"targetCompleted":{"label":"([^"]*)"', re.MULTILINE)
_ERROR = re.compile(r"\b[Ee]rror:|undefined reference|multiple definition|will not fit")


def _path(file: dict[str, str]) -> Path:
    return Path(unquote(urlparse(file["uri"]).path))


def _key(event_id: dict[str, Any]) -> str:
    return json.dumps(event_id, sort_keys=True)


def _printed(action: dict[str, Any]) -> str:
    files = [_path(action[it]) for it in ("stdout", "stderr") if it in action]
    return "".join(it.read_text(errors="backslashreplace") for it in files)


def _complaint(event: dict[str, Any]) -> str:
    """What a build event says went wrong, if anything. A compiler's first error tells most."""
    if "stderr" not in event.get("action", {}):
        detail = (event.get("action") or event.get("completed", {})).get("failureDetail", {})
        return str(detail.get("message") or event.get("aborted", {}).get("description", ""))
    lines = _printed(event["action"]).splitlines()
    first = next((at for at, line in enumerate(lines) if _ERROR.search(line)), 0)
    text = "\n".join(lines[first:]).strip()
    return text[:_COMPLAINT_CHARACTERS] + ("..." if len(text) > _COMPLAINT_CHARACTERS else "")


class Events:
    """What one invocation's build event stream says. Files of earlier runs are never consulted."""

    def __init__(self, stream: Path) -> None:
        lines = stream.read_text().split("\n")[:-1] if stream.exists() else []
        events: list[dict[str, Any]] = [json.loads(line) for line in lines]
        self.red_runs = {
            plain(it["action"]["label"]): _printed(it["action"])
            for it in events
            if it.get("action", {}).get("type") == "HhRun"
        }
        """What each run of a suite printed, if it failed."""
        self.built = {
            plain(it["id"]["targetCompleted"]["label"])
            for it in events
            if it.get("completed", {}).get("success")
        }
        failures = [it for it in events if it.keys() & {"action", "aborted", "completed"}]
        failures = [it for it in failures if not it.get("completed", {}).get("success")]
        texts = {_key(it["id"]): _complaint(it) for it in failures}
        self.complaints: dict[str, str] = {}
        """For each target that was not built, the errors of the steps that it needed."""
        for event in failures:
            target = event["id"].get("targetCompleted") or event["id"].get("targetConfigured")
            causes = [texts.get(_key(it), "") for it in event.get("children", [])]
            text = "\n".join(dict.fromkeys(filter(None, causes))) or texts[_key(event["id"])]
            if target and text:
                # A target's completion comes after its configuration, and says more.
                self.complaints[plain(target["label"])] = text
        summaries = [it["buildMetrics"]["actionSummary"] for it in events if "buildMetrics" in it]
        self.actions = {
            it["name"]: it.get("count", 0)
            for summary in summaries
            for it in summary.get("runnerCount", [])
            if it["name"] not in ("total", "internal")
        }


class Tail:
    """Follows a stream that Bazel is still writing."""

    def __init__(self, stream: Path) -> None:
        self._stream = stream
        self._read = 0
        self._labels: list[bytes] = []

    def completed(self, suffix: str) -> int:
        """How many targets with such a name are built, or have failed."""
        if self._stream.exists():
            with self._stream.open("rb") as file:
                file.seek(self._read)
                lines = file.read().rpartition(b"\n")[0]
            self._read += len(lines)
            self._labels += _COMPLETED.findall(lines)
        return sum(label.endswith(suffix.encode()) for label in self._labels)
