load("@rules_python//python:defs.bzl", "py_library")
load("//tests:unit.bzl", "python_test")

exports_files(["schema.sql"])

py_library(
    name = "admin",
    srcs = glob(
        ["*.py"],
        exclude = ["*_test.py"],
    ),
    data = [
        "from-format-1.sql",
        "from-format-2.sql",
        "schema.sql",
    ],
    visibility = [
        "//appdist:__subpackages__",
        "//tests/appdist:__pkg__",
    ],
    deps = [
        "//appdist:package",
        "//support:commands",
        "//version-matrix:versions",
    ],
)

[python_test(
    name = file.removesuffix(".py"),
    data = [
        "format-1.sql",
        "format-2.sql",
    ],
    deps = [":admin"],
) for file in glob(["*_test.py"])]
