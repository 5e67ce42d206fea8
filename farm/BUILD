load("//rules/python:package.bzl", "python_package")

# A project's `./hh` asks Bazel where this is.
exports_files(["start.py"])

python_package(
    name = "farm",
    srcs = ["__init__.py"],
)

python_package(
    name = "start",
    srcs = ["start.py"],
    deps = ["//farm/cli"],
)
