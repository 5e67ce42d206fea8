"""Writes the files of `@hedgehog_tools`, or compares a worker with them.

record_tools write FOLDER WORKSPACE COMPILER...    prints the paths that Bazel must watch
record_tools check VERSIONS.json
"""

import json
import sys
from collections.abc import Sequence
from pathlib import Path

from platforms.toolchain.board_emulators import BoardFiles
from support import installed
from support.installed import Versions

_QEMU = [["qemu-arm"], ["qemu-ppc"], ["qemu-system-arm"]]
_HEDGEHOG = Path(__file__).parents[2]


def _records(compilers: Sequence[str], emulators: Sequence[list[str]]) -> dict[str, Versions]:
    """What a worker must have too, by the name of its file."""
    records = {it: installed.toolchain(it) | installed.extra_libraries(it) for it in compilers}
    records["python"] = installed.python()
    records["qemu"] = {}
    for command in emulators:
        records["qemu"] |= installed.emulator(command, installed.TEST_PATH)
    return records


def _board_emulators(workspace: Path) -> tuple[list[list[str]], list[Path]]:
    """The commands that are not plain QEMU, and the paths on which that answer depends."""
    commands = []
    watched = []
    for root, boards in ((_HEDGEHOG, "platforms/boards"), (workspace, "boards")):
        files = BoardFiles(root)
        for folder in sorted(filter(Path.is_dir, (root / boards).glob("*"))):
            commands += files.emulators(folder / "BUILD") + files.emulators(folder / "BUILD.bazel")
        watched += [root / boards, *files.read]
    names_file = [it for it in commands if any(word.startswith("/") for word in it)]
    return [it for it in commands if it[:1] not in _QEMU or it in names_file], watched


def _places(word: str) -> list[Path]:
    if word.startswith("/"):
        return [Path(word)] if Path(word).is_file() or not Path(word).exists() else []
    is_name = word.replace("+", "").replace("-", "_").replace(".", "_").isidentifier()
    return [Path(it, word) for it in installed.TEST_PATH.split(":") if is_name and word.strip(".")]


def write(folder: Path, workspace: Path, compilers: Sequence[str]) -> list[Path]:
    """Returns the files and folders whose change may change a record."""
    others, watched = _board_emulators(workspace)
    emulators = _QEMU + others
    records = _records(compilers, emulators)
    wanted = {"compilers": compilers, "emulators": emulators, "records": records}
    (folder / "versions.json").write_text(json.dumps(wanted))
    programs = [records[it][name] for it in compilers for name in (it, installed.linker_of(it))]
    (folder / "compilers.txt").write_text("".join(f"{line}\n" for line in programs))

    # Only the fuzzers need Clang, which takes GCC's libraries.
    records["clang++"] = records["g++"] | installed.toolchain("clang++")
    records["test_tools"] = installed.test_tools()
    for name, versions in records.items():
        lines = [f"{key} {version}\n" for key, version in sorted(versions.items())]
        (folder / f"{name}.txt").write_text("".join(lines))

    watched.append(installed.package_database())
    watched += [place for command in emulators for word in command for place in _places(word)]
    watched += [file for files in installed.module_files().values() for file in files]
    return watched + [Path(it) for it in sys.path if it.endswith("-packages")]


def differences(versions_file: Path) -> list[str]:
    wanted = json.loads(versions_file.read_bytes())
    found = _records(wanted["compilers"], wanted["emulators"])
    return sorted(
        {
            f"{name}: the worker has {found[record].get(name, installed.ABSENT)!r}, not {version!r}"
            for record, versions in wanted["records"].items()
            for name, version in versions.items()
            if found[record].get(name) != version
        }
    )


if __name__ == "__main__":
    if sys.argv[1] == "write":
        print(*write(Path(sys.argv[2]), Path(sys.argv[3]), sys.argv[4:]), sep="\n")
    else:
        sys.exit("\n".join(differences(Path(sys.argv[2]))) or None)
