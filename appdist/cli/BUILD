load("@rules_python//python:defs.bzl", "py_library")

py_library(
    name = "cli",
    srcs = glob(["*.py"]),
    visibility = ["//tests/appdist:__pkg__"],
    deps = [
        "//appdist/admin",
        "//appdist/web",
    ],
)
