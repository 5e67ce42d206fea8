"""The Bazel test that runs one suite on one emulated board."""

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
    arguments = ["--name", (native.repo_name() + "-").lstrip("-") + name, "--case-seconds", str(case_seconds)]
    data = [Label("@hedgehog_tools//:qemu.txt")] + firmware
    for option, members in files.items():
        labels = [native.package_relative_label(it) for it in members]
        arguments += [option] + ["$(rootpath {})".format(it) for it in labels]
        data += labels
    py_test(
        name = "{}.{}.{}".format(name, board.name, config.name),
        srcs = [_RUNNER],
        main = _RUNNER,
        args = arguments,
        data = depset(data).to_list(),
        deps = [Label("//qemu")],
        tags = tags + ["firmware={}".format(firmware[0])],
        size = "small",
        timeout = "long",
    )
