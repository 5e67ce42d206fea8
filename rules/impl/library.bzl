"""The implementation of `hh_library`."""

_LibraryInfo = provider(doc = "Hedgehog sources.", fields = {"files": "A depset, in the order of reading."})

SOURCE_ATTRIBUTES = {
    "deps": attr.label_list(providers = [_LibraryInfo], doc = "`hh_library`s. Their files are read first, each once."),
    "srcs": attr.label_list(allow_files = [".hl"], doc = "The sources, in order."),
}

def sources_of(ctx):
    """Returns the sources of a rule that has `SOURCE_ATTRIBUTES`, as a depset."""
    if not ctx.files.srcs and not ctx.attr.deps:
        fail("it has neither srcs nor deps")
    return depset(ctx.files.srcs, transitive = [dep[_LibraryInfo].files for dep in ctx.attr.deps], order = "postorder")

def _library_impl(ctx):
    return [_LibraryInfo(files = sources_of(ctx)), DefaultInfo(files = depset(ctx.files.srcs))]

hh_library = rule(
    implementation = _library_impl,
    doc = "Sources for other rules' `deps`. A program is compiled whole, so this builds nothing itself.",
    attrs = SOURCE_ATTRIBUTES,
)
