"""The implementation of `hh_firmware`."""

load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library")
load(":firmware.bzl", "firmware")
load(":image.bzl", "compiled_image")
load(":target.bzl", "target_label")

_LONGEST_WATCHDOG_MS = 100000

def _source_impl(ctx):
    ctx.actions.expand_template(
        template = ctx.file._template,
        output = ctx.outputs.out,
        substitutions = ctx.attr.settings | {"{image}": ctx.file.image.path},
    )

_source = rule(
    implementation = _source_impl,
    attrs = {
        "image": attr.label(allow_single_file = True),
        "out": attr.output(),
        "settings": attr.string_dict(),
        "_template": attr.label(default = "//platforms/application:application.cc.in", allow_single_file = True),
    },
)

def hh_firmware(name, srcs, board, deps = [], config = Label("//platforms/configs:full"), defines = [], stack_bytes = 0, streams = 4, watchdog_ms = 0, visibility = None):
    """Links an application into a board's firmware, as NAME.elf and NAME.bin.

    Args:
      name: The firmware's name.
      srcs: The sources, in order.
      board: The label of the board's package.
      deps: `hh_library`s.
      config: The label of the configuration.
      defines: Names for `#ifdef`.
      stack_bytes: The VM's stack; with 0, a quarter of the free RAM. The rest is its heap.
      streams: How many streams may be open at once.
      watchdog_ms: If not 0, the board restarts when the VM has stalled for this long, or has ended.
      visibility: Of the firmware.
    """
    if watchdog_ms < 0 or watchdog_ms > _LONGEST_WATCHDOG_MS or stack_bytes < 0 or streams < 0:
        fail("stack_bytes and streams must not be negative, and watchdog_ms must be from 0 to", _LONGEST_WATCHDOG_MS)
    board, config = [native.package_relative_label(it) for it in [board, config]]
    settings = {"{stack_bytes}": str(stack_bytes), "{streams}": str(streams), "{watchdog_ms}": str(watchdog_ms)}
    _linked(name, name, Label("//platforms/application"), board, config, settings, visibility, srcs = srcs, deps = deps, defines = defines)

def _no_field_firmware_impl(ctx):
    why = " ".join([
        ctx.attr.board,
        "has no field firmware: with no driver for a hardware random source, and no persistent counter,",
        "it could not tell a replayed message from a new one after a reset",
    ])
    never = ctx.actions.declare_file(ctx.label.name + ".elf")
    ctx.actions.run_shell(outputs = [never], command = 'echo "$1" >&2; exit 1', arguments = [why])
    return [DefaultInfo(files = depset([never]))]

_no_field_firmware = rule(implementation = _no_field_firmware_impl, attrs = {"board": attr.string()})

def field_firmware(name, board, is_possible, streams):
    """Declares the firmware NAME, or a target that says why there is none, and the files NAME_files.

    Args:
      name: The target's name.
      board: The label of the board's package.
      is_possible: Whether the board implements //platforms/field:drivers.
      streams: As for `hh_firmware`.
    """
    public = ["//visibility:public"]
    native.filegroup(name = name + "_files", srcs = [name] if is_possible else [], visibility = public)
    if not is_possible:
        _no_field_firmware(name = name, board = board.name, tags = ["manual"], visibility = public)
        return
    settings = {"{stack_bytes}": "0", "{streams}": str(streams), "{watchdog_ms}": "0"}
    sources = [Label("//platforms/field:bootstrap.hl")]
    _linked(name, board.name + "-field", Label("//platforms/field:main"), board, Label("//platforms/configs:full"), settings, public, srcs = sources)

def _linked(name, stem, main, board, config, settings, visibility, **program):
    description, builtins = [target_label(board, config, it) for it in [".json", "_builtins"]]
    compiled_image(name = name + "_image", target = description, out = name + ".hlo", lines = name + ".hlo.lines", tags = ["manual"], **program)
    _source(
        name = name + "_source",
        image = name + ".hlo",
        out = name + ".cc",
        settings = settings,
        tags = ["manual"],
    )
    cc_library(
        name = name + "_library",
        srcs = [name + ".cc"],
        additional_compiler_inputs = [name + ".hlo"],
        deps = [main],
        alwayslink = True,
        tags = ["manual"],
    )
    cc_binary(name = name + "_binary", deps = [name + "_library", board.same_package_label("port"), builtins], tags = ["manual"])
    firmware(
        name = name,
        binary = name + "_binary",
        builtins = builtins,
        description = description,
        platform = board.same_package_label("platform"),
        stem = stem,
        visibility = visibility,
    )
