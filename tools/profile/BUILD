load("//rules/python:package.bzl", "python_package")

python_package(
    name = "profile",
    data = glob(["templates/*"]),
    deps = ["//tools/program"],
)
