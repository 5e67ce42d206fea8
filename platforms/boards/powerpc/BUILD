load("//rules:defs.bzl", "hh_board")

hh_board(
    name = "powerpc",
    core = "powerpc-linux",
    devices = ["//platforms/linux"],
    emulator = ["qemu-ppc"],
    ram_kib = 4096,
    summary = "Big-endian 32-bit PowerPC Linux",
)
