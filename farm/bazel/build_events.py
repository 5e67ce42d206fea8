"""Reads Bazel's build event stream."""

import json
import re
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlparse

from farm.bazel.labels import plain

_MAX_ERROR_CHARACTERS = 2000
_COMPLETED = re.compile(rb'^{"id":{"targetCompleted":{"label":"([^"]*)"', re.MULTILINE)
_ERROR = re.compile(r"\b[Ee]rror:|undefined reference|multiple definition|will not fit")


def _path(file: dict[str, str]) -> Path:
    return Path(unquote(urlparse(file["uri"]).path))


def _key(event_id: dict[str, Any]) -> str:
    return json.dumps(event_id, sort_keys=True)


def _printed(action: dict[str, Any]) -> str:
    files = [_path(action[stream]) for stream in ("stdout", "stderr") if stream in action]
    return "".join(file.read_text(errors="backslashreplace") for file in files)


def _error_message(event: dict[str, Any]) -> str:
    """The error in a build event, or "". Compiler output is shown from its first error on."""
    if "stderr" not in event.get("action", {}):
        detail = (event.get("action") or event.get("completed", {})).get("failureDetail", {})
        return str(detail.get("message") or event.get("aborted", {}).get("description", ""))
    lines = _printed(event["action"]).splitlines()
    first = next((index for index, line in enumerate(lines) if _ERROR.search(line)), 0)
    text = "\n".join(lines[first:]).strip()
    return text[:_MAX_ERROR_CHARACTERS] + ("..." if len(text) > _MAX_ERROR_CHARACTERS else "")


class Events:
    """The build events of one Bazel invocation. Files from earlier runs are never read."""

    def __init__(self, stream: Path) -> None:
        lines = stream.read_text().split("\n")[:-1] if stream.exists() else []
        events: list[dict[str, Any]] = [json.loads(line) for line in lines]
        self.failed_runs = {
            plain(event["action"]["label"]): _printed(event["action"])
            for event in events
            if event.get("action", {}).get("type") == "HhRun"
        }
        """The output of each suite run that failed, by label."""
        self.built = {
            plain(event["id"]["targetCompleted"]["label"])
            for event in events
            if event.get("completed", {}).get("success")
        }
        failures = [event for event in events if event.keys() & {"action", "aborted", "completed"}]
        failures = [event for event in failures if not event.get("completed", {}).get("success")]
        texts = {_key(event["id"]): _error_message(event) for event in failures}
        self.build_errors: dict[str, str] = {}
        """For each target that was not built, the errors of the steps that it needed."""
        for event in failures:
            target = event["id"].get("targetCompleted") or event["id"].get("targetConfigured")
            causes = [texts.get(_key(child), "") for child in event.get("children", [])]
            text = "\n".join(dict.fromkeys(filter(None, causes))) or texts[_key(event["id"])]
            if target and text:
                # A target's completion comes after its configuration, and says more.
                self.build_errors[plain(target["label"])] = text
        summaries = [
            event["buildMetrics"]["actionSummary"] for event in events if "buildMetrics" in event
        ]
        self.actions = {
            runner["name"]: runner.get("count", 0)
            for summary in summaries
            for runner in summary.get("runnerCount", [])
            if runner["name"] not in ("total", "internal")
        }


class EventFollower:
    """Follows a stream that Bazel is still writing."""

    def __init__(self, stream: Path) -> None:
        self._stream = stream
        self._read = 0
        self._labels: list[bytes] = []

    def completed(self, suffix: str) -> int:
        """Counts the targets whose label ends in `suffix` and that are built or have failed."""
        if self._stream.exists():
            with self._stream.open("rb") as file:
                file.seek(self._read)
                lines = file.read().rpartition(b"\n")[0]
            self._read += len(lines)
            self._labels += _COMPLETED.findall(lines)
        return sum(label.endswith(suffix.encode()) for label in self._labels)
