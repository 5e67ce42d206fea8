load("@rules_python//python:defs.bzl", "py_binary", "py_library")
load("//tests:long.bzl", "long_python_test")
load("//tests:unit.bzl", "python_test")

py_library(
    name = "virtual",
    srcs = glob(
        ["*.py"],
        exclude = [
            "*_test.py",
            "benchmark.py",
        ],
    ),
    deps = ["//qemu:rigs"],
)

py_binary(
    name = "benchmark",
    srcs = ["benchmark.py"],
    data = [
        "//:firmware",
        "//compiler:hhc",
        "//stdlib",
        "@hedgehog_tools//:qemu.txt",
    ],
    deps = [":virtual"],
)

[python_test(
    name = file.removesuffix(".py"),
    deps = [
        ":virtual",
        "//qemu:bench",
    ],
) for file in glob(["*_test.py"])]

long_python_test(
    name = "long_campaign",
    src = "recovery_test.py",
    deps = [
        ":virtual",
        "//qemu:bench",
    ],
)
