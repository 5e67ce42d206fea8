load("@rules_python//python:defs.bzl", "py_library")

py_library(
    name = "support",
    srcs = glob(
        ["*.py"],
        exclude = ["*_test.py"],
    ),
    data = ["templates/page.html"],
    visibility = ["//:__subpackages__"],
)
