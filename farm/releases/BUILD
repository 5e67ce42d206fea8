load("//rules/python:package.bzl", "python_package")

python_package(
    name = "releases",
    deps = ["//farm/runs"],
)
