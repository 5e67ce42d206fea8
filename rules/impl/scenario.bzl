"""The implementation of `hh_scenario`."""

def _scenario_impl(ctx):
    output = ctx.actions.declare_file(ctx.label.name + ".hl")
    ctx.actions.run(
        executable = ctx.executable._convert,
        arguments = [ctx.label.name, ctx.file.src.path, output.path],
        inputs = [ctx.file.src] + ctx.files.data,
        outputs = [output],
        mnemonic = "HhScenario",
    )
    return [DefaultInfo(files = depset([output]))]

hh_scenario = rule(
    implementation = _scenario_impl,
    doc = "A source file for `hh_test`, in which the function NAME gives a scenario for `simulate`.",
    attrs = {
        "data": attr.label_list(allow_files = True, doc = "The traces and logs that it names."),
        "src": attr.label(allow_single_file = [".toml"], mandatory = True, doc = "The scenario file."),
        "_convert": attr.label(default = "//tools/scenario:convert", cfg = "exec", executable = True),
    },
)
