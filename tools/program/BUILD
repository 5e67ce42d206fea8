load("//rules/python:package.bzl", "python_package")

python_package(
    name = "program",
    deps = [
        "//qemu:rigs",
        "//tools/scenario",
    ],
)
