"""The rule that writes a reference manual."""

def _manual_impl(ctx):
    arguments = ctx.actions.args()
    arguments.add("--hhc", ctx.executable._hhc)
    outputs = []
    for option in ["page", "entries", "examples"]:
        if getattr(ctx.outputs, option):
            outputs.append(getattr(ctx.outputs, option))
            arguments.add("--" + option, outputs[-1])
    inputs = []
    for option in ["targets", "_library", "_pages", "_since"]:
        inputs += getattr(ctx.files, option)
        arguments.add_all("--" + option.lstrip("_"), getattr(ctx.files, option))
    ctx.actions.run(
        executable = ctx.executable._write,
        arguments = [arguments],
        inputs = inputs,
        tools = [ctx.executable._hhc],
        outputs = outputs,
        mnemonic = "HhManual",
    )

manual = rule(
    implementation = _manual_impl,
    attrs = {
        "entries": attr.output(),
        "examples": attr.output(),
        "page": attr.output(),
        "targets": attr.label_list(allow_files = True),
        "_hhc": attr.label(default = "//compiler:hhc", cfg = "target", executable = True),
        "_library": attr.label(default = "//stdlib"),
        "_pages": attr.label(default = "//:specification"),
        "_since": attr.label(default = "//tools/manual:since.toml", allow_files = True),
        "_write": attr.label(default = "//tools/manual:write", cfg = "exec", executable = True),
    },
)
