load("//rules/python:package.bzl", "python_package")
load("//tests:unit.bzl", "python_tests")

python_package(
    name = "link",
    deps = [
        "//hil",
        "//support",
    ],
)

python_tests(deps = [
    ":link",
    "//hil/run",
])
