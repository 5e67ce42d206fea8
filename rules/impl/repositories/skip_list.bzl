"""Splits the workspace's skips.jsonl by test, so that an edit reruns only the tests that it concerns."""

def _skip_list_impl(ctx):
    file = ctx.workspace_root.get_child("skips.jsonl")
    ctx.watch(file)
    lines = [line.strip() for line in (ctx.read(file) if file.exists else "").splitlines()]
    by_test = {}
    for line in lines:
        # A malformed line is ignored here, and `./hh` reports it.
        entry = json.decode(line, default = None)
        if type(entry) == "dict" and "suite" in entry:
            test = "{}.{}.{}".format(entry["suite"], entry.get("board"), entry.get("config"))
            by_test.setdefault(test, ['{"format": 1}']).append(line)
    ctx.file("skips.bzl", "SKIPS = {}\n".format(by_test), legacy_utf8 = False)
    ctx.file("BUILD")

skip_list = repository_rule(implementation = _skip_list_impl, local = True)
