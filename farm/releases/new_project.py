"""Creates a project that uses Hedgehog, from the one in examples/project."""

import json
import shutil
import tarfile
from pathlib import Path

from farm.bazel.release_history import PACKED_HISTORY
from farm.bazel.workspace import Workspace
from support.cache import file_digest
from support.errors import InputError, ToolError
from support.exit_status import ExitStatus
from support.folders import SOURCE_ROOT
from support.git import Repository
from support.terminal import say

_EXAMPLE = SOURCE_ROOT / "examples/project"
_LEFT_OUT = shutil.ignore_patterns("WORKSPACE", "bazel-*", "boards", "out", "user.bazelrc")


def _declaration(module: str, rule: str, **attributes: str) -> str:
    load = f'load("@bazel_tools//tools/build_defs/repo:{module}.bzl", "{rule}")\n\n'
    lines = (
        f"    {key} = {json.dumps(value, ensure_ascii=False)},\n"
        for key, value in ({"name": "hedgehog"} | attributes).items()
    )
    call = f"{rule}(\n{''.join(lines)})\n"
    return load + call if module else call


def _from_git(url: str) -> str:
    url = str(Path(url).resolve()) if Path(url).exists() else url
    try:
        head = Repository(Path.cwd()).text("ls-remote", "--exit-code", "--", url, "HEAD")
    except ToolError as error:
        raise InputError(f"{url} is not a git repository with a commit: {error}") from error
    return _declaration("git", "git_repository", commit=head.split()[0], remote=url)


def _from_archive(path: Path) -> str:
    if not path.is_file():
        raise InputError(f"there is no file {path}")
    try:
        with tarfile.open(path) as archive:
            (top,) = (
                name.split("/")[0]
                for name in archive.getnames()
                if name.endswith(f"/{PACKED_HISTORY}")
            )
    except (EOFError, OSError, ValueError, tarfile.TarError) as error:
        raise InputError(f"{path} is not the source archive that ./hh package writes") from error
    url = path.resolve().as_uri()
    return _declaration("http", "http_archive", sha256=file_digest(path), strip_prefix=top, url=url)


def create_project(
    workspace: Workspace, folder: Path, git_url: str | None, archive: Path | None
) -> ExitStatus:
    if folder.exists() and (
        not folder.is_dir() or any(entry.name != ".git" for entry in folder.iterdir())
    ):
        raise InputError(f"{folder} exists, and is not an empty folder")
    place = folder.resolve()
    if place.is_relative_to(workspace.root) and not place.is_relative_to(workspace.root / "out"):
        raise InputError(
            f"{folder} is inside {workspace.root}, whose farm would take in its suites"
        )
    if archive:
        declaration = _from_archive(archive)
    elif git_url or (SOURCE_ROOT / ".git").exists():
        declaration = _from_git(git_url or str(SOURCE_ROOT))
    elif workspace.is_project:
        raise InputError("say where Hedgehog comes from, with --git or --archive")
    else:
        declaration = _declaration("", "local_repository", path=str(SOURCE_ROOT))
    shutil.copytree(_EXAMPLE, folder, ignore=_LEFT_OUT, dirs_exist_ok=True)
    calls = (_EXAMPLE / "WORKSPACE").read_text().split("\n\n", 1)[1]
    (folder / "WORKSPACE").write_text(f"{declaration}\n{calls}")
    say(f"created {folder}; run ./hh farm there")
    return ExitStatus.OK
