"""A libFuzzer target, and a test that replays its saved inputs under GCC's sanitizers."""

load("@rules_cc//cc:defs.bzl", "cc_binary")
load("//rules/impl:platform.bzl", "built_for")

def fuzz_target(name, deps, data = []):
    """Declares NAME, from NAME.cc, and the test NAME_replay, of the files in saved/NAME.

    Args:
      name: The target's name.
      deps: As for `cc_binary`.
      data: Files that the target reads by their paths in the workspace.
    """
    for suffix, srcs, platform in [("", [], ":platform"), ("_replayer", ["replay.cc"], "//tests/boards/sanitized:platform")]:
        binary = name + suffix + "_binary"
        cc_binary(name = binary, srcs = [name + ".cc"] + srcs, copts = ["-fno-sanitize=vptr"], deps = deps, tags = ["manual"])
        built_for(name = name + suffix, binary = binary, platform = platform, tags = ["manual"])
    saved = native.glob(["saved/{}/*".format(name)], allow_empty = False)

    # buildifier: disable=native-sh-test
    native.sh_test(
        name = name + "_replay",
        srcs = ["//tests:exec.sh"],
        args = ["$(rootpath {})".format(label) for label in [name + "_replayer"] + saved],
        data = data + saved + [name + "_replayer"],
    )
