"""The implementation of `hh_cc_test`."""

load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library")
load(":firmware.bzl", "firmware")
load(":runner.bzl", "runner_test")
load(":target.bzl", "target_label")

_FULL = Label("//platforms/configs:full")

# On bare metal the linker holds it to the flash, and on Linux a test may be larger than a product.
_ANY_SIZE = 1 << 30

def hh_cc_test(name, srcs, boards, deps = [], copts = [], case_seconds = 60):
    """Declares a GoogleTest suite, and a test NAME.BOARD.full for each board.

    Args:
      name: The suite's name in reports. It must be unique in the workspace.
      srcs: As for `cc_test`. They have no `main`.
      boards: The labels of the boards' packages.
      deps: As for `cc_test`.
      copts: As for `cc_test`.
      case_seconds: The time allowed to one case, by the host's clock.
    """
    hidden = {"tags": ["manual"], "testonly": True}
    cc_library(name = name + "_cases", srcs = srcs, copts = copts, deps = deps + [Label("@googletest//:gtest")], alwayslink = True, **hidden)
    for board in [native.package_relative_label(it) for it in boards]:
        stem = "{}-{}".format(name, board.name)
        cc_binary(name = stem + "_binary", deps = [name + "_cases", board.same_package_label("port"), target_label(board, _FULL, "_builtins"), Label("//platforms/google_test")], **hidden)
        firmware(
            name = stem,
            binary = stem + "_binary",
            budget = _ANY_SIZE,
            description = target_label(board, _FULL, ".json"),
            platform = board.same_package_label("platform"),
            stem = stem,
            **hidden
        )
        runner_test(name, board, _FULL, case_seconds, {"--google-test": [stem + ".json"]}, [native.package_relative_label(stem)], ["farm"])
