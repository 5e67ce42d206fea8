load("//rules/python:package.bzl", "python_package")

python_package(
    name = "builds",
    deps = ["//appdist/admin"],
)
