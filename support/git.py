"""The git history that releases pin."""

import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from support.errors import InputError, ToolError


@dataclass(frozen=True)
class Repository:
    root: Path

    def _run(self, *arguments: str) -> subprocess.CompletedProcess[bytes]:
        return subprocess.run(["git", *arguments], cwd=self.root, capture_output=True, check=False)

    def git(self, *arguments: str) -> bytes:
        done = self._run(*arguments)
        if done.returncode != 0:
            raise ToolError(f"git {arguments[0]}: {done.stderr.decode(errors='replace').strip()}")
        return done.stdout

    def text(self, *arguments: str) -> str:
        return self.git(*arguments).decode(errors="replace").strip()

    def commit_of(self, revision: str) -> str:
        done = self._run("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
        if done.returncode != 0:
            raise InputError(f"git knows no commit {revision!r} here")
        return done.stdout.decode().strip()

    def file_at(self, commit: str, path: Path) -> bytes:
        """The content of a file at a commit. It is empty if the commit has no such file."""
        return self._run("show", f"{commit}:{path}").stdout

    def changed_files(self, since: str, until: str | None, folders: Sequence[str]) -> list[str]:
        """The files that changed between two commits.

        If `until` is None, the working tree is used.
        """
        return self.text(
            "diff", "--name-only", since, *filter(None, [until]), "--", *folders
        ).splitlines()

    def changes(self) -> list[str]:
        return self.text("status", "--porcelain").splitlines()

    def is_ancestor(self, commit: str, descendant: str = "HEAD") -> bool:
        return self._run("merge-base", "--is-ancestor", commit, descendant).returncode == 0

    def require(self, commit: str, what: str) -> None:
        """Raises InputError, with advice on the fix, unless `commit` is in this history."""
        if self.is_ancestor(commit):
            return
        shallow = self._run("rev-parse", "--is-shallow-repository")
        if shallow.returncode != 0:
            advice = "this folder is not a git clone; get one with git clone"
        elif shallow.stdout.strip() == b"true":
            advice = "this clone is shallow; run git fetch --unshallow"
        else:
            advice = (
                "history was rewritten, or its branch is not joined; git merge -s ours joins it"
            )
        raise InputError(
            f"{what} pins commit {commit[:12]}, which is not in this history: {advice}"
        )

    def export(self, commit: str, folder: Path) -> None:
        folder.mkdir(parents=True)
        # -m gives the files new times, so that a build notices which of them have changed.
        subprocess.run(["tar", "-xm"], cwd=folder, input=self.git("archive", commit), check=True)
