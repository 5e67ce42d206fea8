load("//rules/python:package.bzl", "python_package")
load("//tests:unit.bzl", "python_tests")

exports_files(["ledger.jsonl"])

python_package(
    name = "versions",
    srcs = glob(
        ["versions/**/*.py"],
        exclude = ["**/*_test.py"],
    ),
    imports = ["."],
    deps = ["//qemu:rigs"],
)

python_tests(
    data = [
        "//examples/fleet:units.csv",
        "@hedgehog_tools//:arm-none-eabi-g++.txt",
    ],
    deps = [":versions"],
)
