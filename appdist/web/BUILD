load("@rules_python//python:defs.bzl", "py_library")

py_library(
    name = "web",
    srcs = glob(["*.py"]),
    data = ["templates/units.html"],
    visibility = ["//appdist/cli:__pkg__"],
    deps = ["//appdist/admin"],
)
