load("@rules_python//python:defs.bzl", "py_library")
load("//tests:unit.bzl", "python_test")

py_library(
    name = "hil",
    srcs = glob(
        ["*.py"],
        exclude = ["*_test.py"],
    ),
    visibility = [
        "//appdist:__subpackages__",
        "//hil:__subpackages__",
        "//qemu:__subpackages__",
        "//version-matrix:__pkg__",
    ],
    deps = ["//support"],
)

[python_test(
    name = file.removesuffix(".py"),
    deps = [":hil"],
) for file in glob(["*_test.py"])]
