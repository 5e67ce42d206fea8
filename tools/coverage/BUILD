load("//rules/python:package.bzl", "python_package")

python_package(
    name = "coverage",
    data = glob(["templates/*"]),
    deps = ["//tools/profile"],
)
