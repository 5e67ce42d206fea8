"""Bazel's remote cache and Remote Execution."""

from argparse import Namespace

from farm.bazel import TESTS_FAILED
from farm.workspace import Workspace
from support.errors import InputError, ToolError


def remote_options(arguments: Namespace) -> tuple[str, ...]:
    if arguments.remote_executor and (arguments.remote_cache or "").startswith("http"):
        raise InputError("with --remote-executor, Bazel takes only a grpc cache")
    given = {it: getattr(arguments, it) for it in ("remote_cache", "remote_executor")}
    options = [f"--{option}={url}" for option, url in given.items() if url]
    # A bundle is only copied together, into a folder, which Bazel's reference worker cannot give.
    return (*options, *["--strategy=HhBundle=local"] * bool(arguments.remote_executor))


def check_worker(workspace: Workspace) -> None:
    """A result is filed under this machine's tools, so the worker must have the same."""
    status = workspace.bazel.call(
        "test",
        "--nocache_test_results",
        "--test_output=errors",
        "--test_summary=none",
        "--show_result=0",
        "@hedgehog_tools//:same_tools",
    )
    if status == TESTS_FAILED:
        raise ToolError("the worker's compilers, libraries or emulators are not this machine's")
    if status:
        raise ToolError("the worker ran nothing")
