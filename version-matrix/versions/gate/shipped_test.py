"""The gate's comparisons, on made-up bundles with a firmware of a few bytes."""

import json
import subprocess
from functools import partial

import pytest

from support.cache import file_digest
from support.git import Repository
from versions.builds import compare
from versions.bundle import Bundle
from versions.excuses import EARLY_LIBRARIES
from versions.gate.changes import instruction_changes
from versions.gate.edits import edited_code
from versions.gate.meaning import retargeted
from versions.gate.shipped import BaseSources, shipped_changes
from versions.ledger import Release
from versions.number import Step, Version

SOURCE = """
namespace hh { extern const short kVersion[] = {3, 1, 4}; }
volatile int pin;
char arena[64];
[[gnu::noinline]] void SetLed(bool is_lit) { pin = is_lit ? 5 : 9; }
extern "C" void _start() { SetLed(pin); }
"""
LINK = "-Os -mthumb -nostdlib -Wl,--build-id -Ttext=0x18000"
ARM, HOST = "arm-none-eabi-g++", "g++"
TOOLS = [f"{ARM} 12", "GNU ld 2.40", f"{HOST} 12", "GNU ld 2.40"]
TOOLCHAINS = {
    ARM: {ARM: TOOLS[0], "libnewlib-dev": EARLY_LIBRARIES["libnewlib-dev"]},
    HOST: {HOST: TOOLS[2], "libc6-dev": EARLY_LIBRARIES["libc6-dev"]},
}
BOARDS = {"firmware/bit-full": "cortex-m0", "field/bit-field": "cortex-m0"}
BOARDS |= {"firmware/host-full": "native"}
NO_EDITS = BaseSources(b"", lambda _: [])


def description(stem, core, builtins):
    board = dict.fromkeys(["summary", "os", "stand_in", "flash_bytes", "ram_bytes"])
    rows = [builtin.split(":") for builtin in builtins.split()]
    return {
        "board": board | {"name": stem.split("/")[1].split("-")[0], "core": core, "emulator": []},
        "config": "full",
        "version": [3, 1, 4],
        "seed": len(builtins),
        "defines": [],
        "errors": [],
        "firmware": {"build_id": "", "flash_bytes": 0, "ram_bytes": 0},
        "instructions": [],
        "builtins": [
            {"name": name, "parameters": parameters, "number": number}
            for number, (name, parameters) in enumerate(rows)
        ],
    }


def made_up(folder, source=SOURCE, link=LINK, boards=BOARDS, builtins="car:c", flat=None):
    """As a release up to 3.1.3c has it."""
    (hhi := folder / "bin/hhi").parent.mkdir(parents=True)
    subprocess.run([ARM, *link.split(), "-xc++", "-", "-o", hhi], input=source.encode(), check=True)
    for stem, core in boards.items():
        (folder / stem).parent.mkdir(exist_ok=True)
        (folder / f"{stem}.elf").write_bytes(hhi.read_bytes())
        (folder / f"{stem}.json").write_text(json.dumps(description(stem, core, builtins)))
        if flat:
            (folder / f"{stem}.bin").write_bytes(flat)
    files = {
        str(file.relative_to(folder)): file_digest(file) for file in sorted(folder.glob("*/*"))
    }
    manifest = {"version": "3.1.4a", "tools": TOOLS, "sha256": files, "compiler": {}}
    manifest |= {"firmware": [f"{stem}.json" for stem in boards if "firmware/" in stem]}
    manifest |= {"suites": [], "language_suites": [], "library": []}
    (folder / "manifest.json").write_text(json.dumps(manifest))
    return Bundle(folder)


@pytest.fixture
def old(tmp_path):
    return made_up(tmp_path / "old")


def without(stem):
    return {path: core for path, core in BOARDS.items() if path != stem}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"source": SOURCE.replace("5 : 9", "9 : 5")}, "changed in SetLed"),
        ({"source": SOURCE.replace("[64]", "[128]")}, "changed in arena"),
        ({"link": LINK.replace("0x18000", "0x19000")}, "changed in "),
        ({"link": LINK + " -Wl,-e,0x18004"}, "changed its layout in memory"),
        ({"flat": b"other bytes"}, "changed in its .bin file"),
        ({"boards": without("firmware/host-full")}, "firmware host-full is no longer built"),
        ({"boards": without("field/bit-field")}, "firmware bit-field is no longer built"),
        ({"boards": BOARDS | {"field/host-field": "native"}}, "host-field is new on an existing"),
    ],
)
def test_other_bytes_need_a_patch(old, tmp_path, change, message):
    (found,) = shipped_changes(old, made_up(tmp_path / "new", **change), NO_EDITS)
    assert found.step is Step.PATCH
    assert message in found.what


@pytest.mark.parametrize(
    "change",
    [
        {"source": SOURCE.replace("3, 1, 4", "3, 2, 0")},
        {"source": SOURCE.replace("SetLed", "SwitchTheLed")},
        {"link": LINK + " -g"},
        {"boards": BOARDS | {"firmware/new-full": "cortex-m3", "field/new-field": "cortex-m3"}},
    ],
)
def test_the_stamp_names_and_a_new_board_need_nothing(old, tmp_path, change):
    new = made_up(tmp_path / "new", **change)
    assert new.checksums != old.checksums
    assert shipped_changes(old, new, NO_EDITS) == []


def test_with_no_blank_firmware_the_sources_are_compared(old, tmp_path):
    repository = Repository(tmp_path / "clone")
    (folder := repository.root / "platforms/application").mkdir(parents=True)
    main, build = folder / "main.cc", folder / "BUILD"
    main.write_text('int Main() { Say("a // b"); }\n')
    build.write_text('cc_library(name = "main")\n')
    repository.git("init")
    repository.git("add", ".")
    base = repository.text("write-tree")
    sources = BaseSources(b"", partial(edited_code, repository, base, None))

    main.write_text('// Don\'t.\nint Main() {\n  Say("a // b");  /* Why. */\n}\n')
    build.write_text('# Why.\ncc_library(\n    name = "main",\n)\n')
    assert shipped_changes(old, old, sources) == []
    main.write_text('int Main() { Say("a // c"); }\n')
    build.write_text('cc_library(name = "main", copts = ["-O3"])\n')
    named = [change.what.split("/")[-1] for change in shipped_changes(old, old, sources)]
    assert named == ["BUILD", "main.cc"]


@pytest.mark.parametrize(
    ("builtins", "step", "message"),
    [
        ("gc: car:c", Step.PATCH, "builtin gc was added"),
        ("", Step.MINOR, "builtin car was removed"),
        ("car:a", Step.MINOR, "builtin car changed its operands from (c) to (a)"),
    ],
)
def test_builtins_are_compared_by_name(old, tmp_path, builtins, step, message):
    (found,) = instruction_changes(old, made_up(tmp_path / "new", builtins=builtins))
    assert (found.step, found.what) == (step, message)


def test_the_old_compiler_gets_the_new_numbers_but_no_new_name():
    before, after = (description("a/b", "native", builtins) for builtins in ("car:c", "gc: car:c"))
    target = retargeted(before, after)
    rows = [(builtin["name"], builtin["number"]) for builtin in target["builtins"]]
    assert rows == [("$added-gc", 0), ("car", 1)]
    assert target["seed"] == after["seed"] != before["seed"]


@pytest.mark.parametrize("is_recorded", [False, True])
@pytest.mark.parametrize(
    ("differing", "upgraded", "is_excused"),
    [
        (["bit-full.elf", "bit-field.elf"], "libnewlib-dev", True),
        (["bit-full.elf"], ARM, True),
        (["bit-full.elf"], "arm-none-eabi-ld", True),
        (["host-full.elf"], "libc6-dev", True),
        (["host-full.elf"], "ld", True),
        (["bit-full.elf"], None, False),
        (["bit-full.elf"], "ld", False),
        (["bit-field.elf"], HOST, False),
        (["host-full.elf"], "libnewlib-dev", False),
        (["bit-full.elf", "host-full.elf"], ARM, False),
        (["gone-full.elf"], ARM, False),
    ],
)
def test_only_its_own_toolchain_excuses_a_firmware(
    old, is_recorded, differing, upgraded, is_excused
):
    checksums = old.firmware_checksums | dict.fromkeys(differing, "00")
    recorded = TOOLCHAINS if is_recorded else {}
    release = Release(Version.parse("3.1.4a"), "", "", TOOLS, checksums, {}, recorded)
    installed = {
        ARM: TOOLCHAINS[ARM] | {"arm-none-eabi-ld": TOOLS[1]},
        HOST: TOOLCHAINS[HOST] | {"ld": TOOLS[3]},
    }
    for parts in installed.values():
        if upgraded in parts:
            parts[upgraded] = "99"
    found = compare(release, Bundle(old.folder, installed))
    assert found.excused == is_excused
    assert (f"not released with {upgraded} 99" in found.message) == is_excused
