load("@rules_python//python:defs.bzl", "py_library")

package(default_visibility = ["//:__subpackages__"])

# Every suite's run depends on these, so a change to one runs them all again.
py_library(
    name = "support",
    srcs = [
        "__init__.py",
        "children.py",
        "errors.py",
        "exit_status.py",
        "text.py",
    ],
)

py_library(
    name = "commands",
    srcs = [
        "command.py",
        "options.py",
        "pages.py",
        "plot.py",
        "terminal.py",
    ],
    data = ["templates/page.html"],
    deps = [":support"],
)
