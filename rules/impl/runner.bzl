"""The Bazel test that runs one suite on one emulated board."""

load("@bazel_skylib//rules:write_file.bzl", "write_file")
load("@hedgehog_skips//:skips.bzl", "SKIPS")
load("@rules_python//python:defs.bzl", "py_test")

_RUNNER = Label("//qemu:run_suite.py")

def runner_test(name, board, config, case_seconds, files, firmware, tags):
    """Declares the test NAME.BOARD.CONFIG. `./hh` reads its arguments and tags.

    Args:
      name: The suite's name.
      board: The label of the board's package.
      config: The label of the configuration.
      case_seconds: The time allowed to one case.
      files: For each of the runner's options, the labels that follow it.
      firmware: The labels of all that it runs, the one under test first.
      tags: For the test.
    """

    # In a project, Hedgehog's suites take no name from the project's own.
    prefix = (native.repo_name() + "-").lstrip("-")
    test = "{}.{}.{}".format(name, board.name, config.name)
    if prefix + test in SKIPS:
        write_file(name = test + "_skips", out = test + ".skips", content = SKIPS[prefix + test], tags = ["manual"])
        files = files | {"--skips": [test + ".skips"]}
    arguments = ["--name", prefix + name, "--case-seconds", str(case_seconds)]
    data = [Label("@hedgehog_tools//:qemu.txt")] + firmware
    for option, members in files.items():
        labels = [native.package_relative_label(it) for it in members]
        arguments += [option] + ["$(rootpath {})".format(it) for it in labels]
        data += labels
    py_test(
        name = test,
        srcs = [_RUNNER],
        main = _RUNNER,
        args = arguments,
        data = depset(data).to_list(),
        deps = [Label("//qemu")],
        tags = tags + ["firmware={}".format(firmware[0])],
        size = "small",
        timeout = "long",
    )
