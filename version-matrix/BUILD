load("@rules_python//python:defs.bzl", "py_library")
load("//tests:unit.bzl", "python_test")

py_library(
    name = "versions",
    srcs = glob(
        ["versions/*.py"],
        exclude = ["versions/*_test.py"],
    ),
    imports = ["."],
    visibility = ["//appdist:__subpackages__"],
    deps = [
        "//hil",
        "//platforms/toolchain:installed",
        "//qemu:rigs",
    ],
)

[python_test(
    name = file.removeprefix("versions/").removesuffix(".py"),
    src = file,
    data = [
        "//examples/fleet:units.csv",
        "@hedgehog_tools//:arm-none-eabi-g++.txt",
    ],
    deps = [":versions"],
) for file in glob(["versions/*_test.py"])]
