"""The Bazel test that runs one suite on one emulated board."""

load("@bazel_skylib//rules:write_file.bzl", "write_file")
load("@hedgehog_skips//:skips.bzl", "SKIPS")
load("@rules_python//python:defs.bzl", "py_test")
load(":suite_run.bzl", "suite_run")

_RUNNER = Label("//qemu:run_suite.py")
_MINIMAL = Label("//platforms/configs:minimal")

def runner_test(name, board, config, case_seconds, files, firmware, tags, options = []):
    """Declares the test NAME.BOARD.CONFIG, and NAME.BOARD.CONFIG.run, which `./hh` builds in its place.

    `./hh` reads the test's arguments and tags.

    Args:
      name: The suite's name.
      board: The label of the board's package.
      config: The label of the configuration.
      case_seconds: The time allowed to one case.
      files: For each of the runner's options, the labels that follow it.
      firmware: The labels of all that it runs, the one under test first.
      tags: For the test.
      options: More for the runner.
    """

    # In a project, Hedgehog's suites take no name from the project's own.
    prefix = (native.repo_name() + "-").lstrip("-")
    test = "{}.{}.{}".format(name, board.name, config.name)
    if prefix + test in SKIPS:
        write_file(name = test + "_skips", out = test + ".skips", content = SKIPS[prefix + test], tags = ["manual"])
        files = files | {"--skips": [test + ".skips"]}
    arguments = ["--name", prefix + name, "--case-seconds", str(case_seconds)] + options
    data = [Label("@hedgehog_tools//:qemu.txt")] + firmware
    for option, members in files.items():
        labels = [native.package_relative_label(it) for it in members]
        arguments += [option] + ["$(rootpath {})".format(it) for it in labels]
        data += labels
    data = depset(data).to_list()
    suite_run(
        name = test + ".run",
        testonly = True,
        arguments = [it.replace("$(rootpath ", "$(execpath ") for it in arguments],
        data = data,
        has_devices = config != _MINIMAL,
        platform = board.same_package_label("platform"),
        tags = ["manual"],
    )
    py_test(
        name = test,
        srcs = [_RUNNER],
        main = _RUNNER,
        args = arguments,
        data = data,
        deps = [Label("//qemu")],
        tags = tags + ["firmware={}".format(firmware[0])],
        size = "small",
        timeout = "long",
    )
