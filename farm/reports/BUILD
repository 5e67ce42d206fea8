load("//rules/python:package.bzl", "python_package")
load("//tests:unit.bzl", "python_tests")

python_package(
    name = "reports",
    data = ["filter.js"] + glob(["templates/*"]),
    deps = [
        "//farm",
        "//version-matrix:versions",
    ],
)

python_tests(deps = [":reports"])
