"""The commit that a run tested."""

import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self


@dataclass(frozen=True)
class Revision:
    commit: str | None = None
    """None outside a git repository, and in one that has no commit."""
    is_clean: bool = False

    @classmethod
    def of_tree(cls, root: Path, reports: Iterable[Path] = ()) -> Self:
        """The files in `reports` do not count as changes."""

        def git(*words: str) -> subprocess.CompletedProcess[bytes]:
            command = ["git", "--no-optional-locks", *words]
            return subprocess.run(command, cwd=root, capture_output=True, check=False)

        paths = [":/"]
        paths += [
            f":(exclude,literal){report.relative_to(root)}"
            for report in reports
            if root in report.parents
        ]
        status = git("status", "--porcelain=v2", "--branch", "--untracked-files=all", *paths)
        # A repository further up says nothing about a folder that it ignores.
        is_ignored = not (root / ".git").exists() and git("check-ignore", "-q", ".").returncode == 0
        if status.returncode != 0 or is_ignored:
            return cls()
        lines = status.stdout.decode(errors="replace").splitlines()
        commit = next(line.split()[2] for line in lines if line.startswith("# branch.oid "))
        if commit == "(initial)":
            return cls()
        return cls(commit, all(line.startswith("#") for line in lines))

    @classmethod
    def from_json(cls, content: dict[str, Any]) -> Self:
        commit = content.get("commit") if "clean" in content else None
        if commit is not None and not (commit.isascii() and commit.isalnum()):
            raise ValueError(f"{commit!r} is not a commit")
        return cls(commit, content.get("clean") is True)

    def as_json(self) -> dict[str, object]:
        return {"commit": self.commit, "clean": self.is_clean}

    def unless_changed(self, later: "Revision") -> "Revision":
        """A tree that was edited during the run does not count as clean."""
        return self if later == self else Revision(self.commit)

    def __str__(self) -> str:
        if self.commit is None:
            return "no known commit"
        tree = "clean tree" if self.is_clean else "with uncommitted changes"
        return f"commit {self.commit[:12]}, {tree}"
