load("//rules/python:package.bzl", "python_package")
load("//tests:unit.bzl", "python_tests")

python_package(
    name = "checks",
    deps = ["//farm/releases"],
)

python_tests(
    data = ["//:.clang-tidy"],
    deps = [":checks"],
)
