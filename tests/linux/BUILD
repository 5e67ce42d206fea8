load("//tests:suites.bzl", "checked_suite")

checked_suite(
    name = "linux",
    srcs = [
        "calls.hl",
        "files.hl",
    ],
    boards = [
        "//platforms/boards/bluegiga",
        "//platforms/boards/host",
        "//platforms/boards/powerpc",
    ],
    case_seconds = 30,
    configs = ["//platforms/configs:full"],
)
