"""The cases of `./hh farm --case` as a file. An option would make Bazel analyse everything again."""

def _chosen_cases_impl(ctx):
    ctx.file("cases.json", ctx.getenv("HEDGEHOG_CASES", "[]"))
    ctx.file("BUILD", 'exports_files(["cases.json"])\n')

chosen_cases = repository_rule(implementation = _chosen_cases_impl)
