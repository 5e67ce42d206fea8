import subprocess

from hil.run.crash import describe_crash


def test_addresses_get_the_names_of_their_functions(tmp_path):
    source = (
        "namespace hh { int Inner(int a) { return a + 1; } } int main() { return hh::Inner(1); }"
    )
    elf = tmp_path / "a.elf"
    command = ["arm-none-eabi-g++", "-mthumb", "-nostdlib", "-emain", "-Ttext=0x100", "-xc++", "-"]
    subprocess.run([*command, "-o", elf], input=source.encode(), check=True)
    assert describe_crash(elf, 3, 0x100, 0x121) == (
        "cause 3, at 0x100 in hh::Inner(int), called from 0x121 in main"
    )
    assert describe_crash(elf, 3, 0x9000, 0) == "cause 3, at 0x9000"
