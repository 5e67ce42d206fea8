load("@rules_python//python:defs.bzl", "py_library")
load("//rules/impl:python_archive.bzl", "python_archive")
load("//tests:unit.bzl", "python_test")

exports_files([
    "run_image.py",
    "run_suite.py",
])

# Public because every `hh_test` runs it.
py_library(
    name = "qemu",
    srcs = [
        "__init__.py",
        "board.py",
        "debug_port.py",
        "direct.py",
        "run_suite.py",
    ],
    visibility = ["//visibility:public"],
    deps = ["//hil"],
)

py_library(
    name = "action",
    srcs = [
        "suite_action.py",
        "worker.py",
    ],
    visibility = ["//farm/reports:__pkg__"],
    deps = [":qemu"],
)

python_archive(
    name = "suite_action",
    library = ":action",
    main = "qemu.suite_action:main",
    visibility = ["//visibility:public"],
)

py_library(
    name = "rigs",
    srcs = [
        "jobs.py",
        "relay.py",
    ],
    visibility = [
        "//qemu/virtual:__pkg__",
        "//tests/google_test:__pkg__",
        "//version-matrix:__pkg__",
    ],
    deps = [
        ":qemu",
        "//hil/rig",
    ],
)

py_library(
    name = "bench",
    srcs = ["conftest.py"],
    data = [
        "//:firmware",
        "//compiler:hhc",
        "@hedgehog_tools//:qemu.txt",
    ],
    visibility = ["//qemu/virtual:__pkg__"],
    deps = [":rigs"],
)

DATA = {"devices_test.py": [
    "//examples/devices:sources",
    "//tests/firmware:watchdogs",
]}

[python_test(
    name = file.removesuffix(".py"),
    data = DATA.get(file, []),
    deps = [
        ":action",
        ":bench",
    ],
) for file in glob(["*_test.py"])]
