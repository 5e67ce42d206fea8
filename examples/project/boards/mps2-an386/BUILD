load("@hedgehog//rules:defs.bzl", "hh_board")

hh_board(
    name = "mps2-an386",
    srcs = ["board.cc"],
    core = "cortex-m4",
    emulator = [
        "qemu-system-arm",
        "-M",
        "mps2-an386",
        "-icount",
        "shift=5",
    ],
    flash_kib = 4096,
    ram_kib = 4096,
    summary = "ARM MPS2 with AN386, Cortex-M4",
    deps = ["@hedgehog//platforms/bare_metal:systick"],
)
