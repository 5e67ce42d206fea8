load("@rules_python//python:defs.bzl", "py_library")
load("//tests:unit.bzl", "python_test")

py_library(
    name = "reports",
    srcs = glob(
        ["*.py"],
        exclude = ["*_test.py"],
    ) + ["//farm:sources"],
    data = ["filter.js"],
    deps = [
        "//qemu:action",
        "//support:commands",
    ],
)

[python_test(
    name = file.removesuffix(".py"),
    deps = [":reports"],
) for file in glob(["*_test.py"])]
