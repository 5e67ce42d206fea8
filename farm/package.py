"""`./hh package`."""

import gzip
import subprocess
import tarfile
import tempfile
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from farm.history import PACKED_HISTORY
from farm.releases import Releases, open_releases
from farm.workspace import HOME, Workspace, say
from hil.errors import InputError
from hil.results import ExitStatus
from versions.bundle import Bundle
from versions.ledger import LEDGER

_SUMMARIES = {"hhc": "compile Hedgehog Lisp to byte code", "hhi": "run Hedgehog byte code"}


def _write(path: Path, files: dict[str, Path], time: int) -> None:
    """Under one folder that is named as the archive is. Nothing in it tells of this machine."""

    def neutral(member: tarfile.TarInfo) -> tarfile.TarInfo:
        member.uid, member.gid, member.uname, member.gname, member.mtime = 0, 0, "", "", time
        member.mode = 0o755 if member.mode & 0o100 else 0o644
        return member

    with (
        gzip.GzipFile(path.with_name(f"{path.name}.tar.gz"), "wb", mtime=time) as packed,
        tarfile.open(fileobj=packed, mode="w", dereference=True) as archive,
    ):
        for name, file in sorted(files.items()):
            archive.add(file, f"{path.name}/{name}", filter=neutral)
    print(f"{path}.tar.gz")


def _bundle(releases: Releases) -> Bundle:
    """That of the release, if the tree differs from its commit only in the ledger."""
    declared = replace(releases.tree.version, unreleased=False)
    for it in releases.ledger:
        releases.repository.require(it.commit, f"release {it.version}")
        if it.version == declared:
            changed = set(releases.repository.changed_files(it.commit, None, ["."]))
            if changed <= {str(LEDGER)}:
                return releases.builder.bundle_of(it)
    return releases.tree


def _tools(workspace: Workspace, bundle: Bundle, scratch: Path) -> dict[str, Path]:
    manual = workspace.build("//rules/manual") / "rules/manual/reference.html"
    files = {"share/doc/hedgehog/reference.html": manual}
    for name, summary in _SUMMARIES.items():
        program, page = bundle.folder / "bin" / name, scratch / f"{name}.1"
        command: list[str | Path] = [
            "help2man",
            "--no-info",
            f"--source=Hedgehog {bundle.version}",
            f"--name={summary}",
        ]
        command += [
            f"--version-string={bundle.version}",
            "--include",
            HOME / "docs/manual-pages.h2m",
        ]
        subprocess.run([*command, "--output", page, program], check=True)
        files |= {f"bin/{name}": program, f"share/man/man1/{page.name}": page}
    return files


def package(workspace: Workspace, _: Namespace) -> ExitStatus:
    if not (HOME / ".git").exists():
        raise InputError("only a git clone of Hedgehog can be packaged")
    with open_releases(workspace) as releases, tempfile.TemporaryDirectory() as scratch:
        repository, bundle = releases.repository, _bundle(releases)
        if new := repository.text("ls-files", "--others", "--exclude-standard").splitlines():
            say(f"left out {len(new)} files that git does not track, such as {new[0]}")
        names = repository.text("ls-files", "-z").split("\0")
        sources = {it: HOME / it for it in names if (HOME / it).is_file()}
        sources[str(PACKED_HISTORY)] = history = Path(scratch, "history")
        repository.git("bundle", "create", "--quiet", str(history), "HEAD")
        time = int(repository.text("log", "-1", "--format=%ct"))
        folder = workspace.reports(name="dist")
        for old in folder.glob("hedgehog-*.tar.gz"):
            old.unlink()
        _write(folder / f"hedgehog-{bundle.version}", sources, time)
        tools = _tools(workspace, bundle, Path(scratch))
        _write(folder / f"hedgehog-tools-{bundle.version}-linux-x86_64", tools, time)
    return ExitStatus.ALL_WELL
