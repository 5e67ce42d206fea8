"""A linked binary as firmware."""

load(":objects.bzl", "object_files")
load(":platform.bzl", "to_platform")

_STAMP = Label("//platforms/configs:linked")

def _firmware_impl(ctx):
    elf, flat, facts = ctx.outputs.elf, ctx.outputs.flat, ctx.outputs.facts
    objects = object_files(ctx.attr.builtins[0], lambda owner: owner != _STAMP) if ctx.attr.builtins else {}
    ctx.actions.run(
        executable = ctx.executable._finish,
        arguments = [json.encode({source: it.path for source, it in objects.items()}), str(ctx.attr.budget)] +
                    [it.path for it in [ctx.executable.binary, ctx.file.description, elf, flat, facts]],
        inputs = [ctx.executable.binary, ctx.file.description] + objects.values(),
        outputs = [elf, flat, facts],
        mnemonic = "HhFirmware",
    )
    return [DefaultInfo(files = depset([elf, flat, facts]), runfiles = ctx.runfiles([elf, flat, facts]))]

firmware = rule(
    implementation = _firmware_impl,
    doc = "STEM.elf, STEM.bin and STEM.json, which is the description with the build id and sizes.",
    attrs = {
        "binary": attr.label(cfg = to_platform, executable = True),
        "budget": attr.int(doc = "The most bytes that it may take. With 0, the board's flash."),
        "builtins": attr.label(cfg = to_platform),
        "description": attr.label(allow_single_file = True),
        "platform": attr.label(),
        "stem": attr.string(),
        "_finish": attr.label(default = "//rules/impl:finish_firmware", cfg = "exec", executable = True),
    },
    outputs = {"elf": "%{stem}.elf", "facts": "%{stem}.json", "flat": "%{stem}.bin"},
)
