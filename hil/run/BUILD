load("//rules/python:package.bzl", "python_package")
load("//tests:unit.bzl", "python_tests")

python_package(
    name = "run",
    deps = ["//hil/link"],
)

python_tests(deps = [":run"])
