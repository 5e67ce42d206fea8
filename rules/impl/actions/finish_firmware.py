"""A build tool: turns a linked firmware into its ELF file, flat image and facts."""

import hashlib
import json
import shutil
import sys
from pathlib import Path

from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile

from rules.impl.actions.semihosting import semihosting_calls


def flat_image(elf: ELFFile) -> bytes:
    """The bytes to program, from the lowest load address on, with gaps left erased."""
    segments = [segment for segment in elf.iter_segments("PT_LOAD") if segment["p_filesz"]]
    origin = min(segment["p_paddr"] for segment in segments)
    image = b""
    for segment in sorted(segments, key=lambda segment: int(segment["p_paddr"])):
        image = image.ljust(segment["p_paddr"] - origin, b"\xff") + segment.data()
    return image


def main(
    objects: dict[str, str],
    budget: int,
    binary: Path,
    description: Path,
    elf_out: Path,
    flat_out: Path,
    facts_out: Path,
) -> None:
    facts = json.loads(description.read_bytes())
    with binary.open("rb") as stream:
        elf = ELFFile(stream)
        if facts["board"]["os"] == "none":
            address = next(semihosting_calls(elf), None)
            if address is not None:
                sys.exit(
                    f"{binary} has a semihosting call at {address:#x}, which would fault a board"
                )
        # Linux loads the ELF file itself.
        flat = binary.read_bytes() if facts["board"]["os"] == "linux" else flat_image(elf)
        (note,) = elf.get_section_by_name(".note.gnu.build-id").iter_notes()
        writable = [
            section for section in elf.iter_sections() if section["sh_flags"] & SH_FLAGS.SHF_WRITE
        ]
        ram = sum(section["sh_size"] for section in writable)
    budget = budget or facts["board"]["flash_bytes"]
    if budget and len(flat) > budget:
        sys.exit(f"{elf_out.stem} takes {len(flat)} bytes of flash, over its budget of {budget}")
    build_id = note["n_desc"][:16]  # The agent reports the first 8 bytes.
    if facts["board"]["os"] == "linux":
        ram -= facts["board"]["ram_bytes"]  # The arena, which is for programs.
    facts["firmware"] = {"build_id": build_id, "flash_bytes": len(flat), "ram_bytes": ram}
    facts["interpreter"] = {
        source: hashlib.sha256(Path(path).read_bytes()).hexdigest()
        for source, path in objects.items()
    }

    shutil.copy(binary, elf_out)
    flat_out.write_bytes(flat)
    facts_out.write_text(json.dumps(facts))


if __name__ == "__main__":
    main(json.loads(sys.argv[1]), int(sys.argv[2]), *map(Path, sys.argv[3:]))
