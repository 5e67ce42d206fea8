"""A target is a board in one configuration. It has builtins, a description, a manual and firmware."""

load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library")
load("//platforms/configs:configs.bzl", "CONFIGS", "WITH_DEVICES")
load(":firmware.bzl", "firmware")
load(":group.bzl", "groups_of")
load(":manual.bzl", "manual")
load(":objects.bzl", "object_files")
load(":platform.bzl", "built_for", "to_platform")
load(":version.bzl", "INTERPRETER_VERSION")

_PUBLIC = ["//visibility:public"]

def target_label(board, config, suffix = ""):
    """The label of a target's firmware, or with a suffix of another of its parts."""
    if config in CONFIGS:
        return board.same_package_label(config.name + suffix)
    return config.same_package_label("{}-{}{}".format(config.name, board.name, suffix))

def facts_label(board, config):
    """The label of the JSON file that lies beside a target's firmware."""
    return target_label(board, config).same_package_label("{}-{}.json".format(board.name, config.name))

def _sources_impl(ctx):
    groups = groups_of(ctx.attr.groups)
    for template, output in zip(ctx.files.templates, ctx.outputs.outs):
        ctx.actions.expand_template(template = template, output = output, substitutions = {
            "{groups}": ", ".join([group.declarations for group in groups]),
            "{includes}": "\n".join(['#include "{}"'.format(group.header) for group in groups]),
        })

_sources = rule(
    implementation = _sources_impl,
    attrs = {"groups": attr.label_list(), "outs": attr.output_list(), "templates": attr.label_list(allow_files = True)},
)

def _description_impl(ctx):
    library = ctx.attr.library[0]
    (compiled,) = object_files(library, lambda owner: owner == library.label).values()
    ctx.actions.run(
        executable = ctx.executable._describe,
        arguments = [ctx.attr.config, INTERPRETER_VERSION] + [file.path for file in [compiled, ctx.file.board, ctx.outputs.out]],
        inputs = [compiled, ctx.file.board],
        outputs = [ctx.outputs.out],
        mnemonic = "HhDescribe",
    )

_description = rule(
    implementation = _description_impl,
    doc = "What `hhc` and the farm know of a target. Its own C++ compiler works that out, and nothing is run.",
    attrs = {
        "board": attr.label(allow_single_file = True),
        "config": attr.string(),
        "library": attr.label(cfg = to_platform),
        "out": attr.output(),
        "platform": attr.label(),
        "_describe": attr.label(default = "//rules/impl/actions:describe", cfg = "exec", executable = True),
    },
)

# buildifier: disable=unnamed-macro
def declare_target(board, base, config = None, flash_budget = None):
    """Declares a target in this package, which must be the one that `target_label` names.

    Args:
      board: The label of the board's package.
      base: The label of `full` or `minimal`.
      config: The label of the `hh_config` that extends it, if there is one.
      flash_budget: As for `hh_board`.
    """
    groups = [base] + ([board.same_package_label("devices")] if base == WITH_DEVICES else []) + ([config] if config else [])
    config = config or base
    name = target_label(board, config).name
    platform = board.same_package_label("platform")
    _sources(
        name = name + "_sources",
        groups = groups,
        templates = [Label("//platforms/configs:{}.cc.in".format(stem)) for stem in ["configuration", "description"]],
        outs = [name + ".cc", name + "_description.cc"],
        tags = ["manual"],
    )
    cc_library(
        name = name + "_builtins",
        srcs = [name + ".cc"],
        features = ["freestanding"],
        deps = groups + [Label("//platforms/configs:linked")],
        alwayslink = True,
        tags = ["manual"],
        visibility = _PUBLIC,
    )
    cc_library(
        name = name + "_described",
        srcs = [name + "_description.cc"],
        deps = groups + [Label("//platforms/configs:description")],
        tags = ["manual"],
    )
    _description(
        name = name + "_description",
        board = board.same_package_label("board.json"),
        config = config.name,
        library = name + "_described",
        out = name + ".json",
        platform = platform,
        visibility = _PUBLIC,
    )
    manual(name = name + "_manual", targets = [name + ".json"], page = name + ".html", tags = ["manual"], visibility = _PUBLIC)
    cc_binary(
        name = name + "_binary",
        deps = [board.same_package_label("port"), Label("//platforms/agent:main"), name + "_builtins"],
        tags = ["manual"],
    )
    firmware(
        name = name,
        binary = name + "_binary",
        budget = flash_budget,
        builtins = name + "_builtins",
        description = name + ".json",
        platform = platform,
        stem = "{}-{}".format(board.name, config.name),
        metadata = json.encode({"board": board.name, "config": config.name}),
        visibility = _PUBLIC,
    )

    cc_binary(
        name = name + "_profiler_binary",
        deps = [board.same_package_label("port"), Label("//platforms/agent:profiler_main"), name + "_builtins"],
        tags = ["manual"],
    )
    firmware(
        name = name + "_profiler",
        binary = name + "_profiler_binary",
        builtins = name + "_builtins",
        description = name + ".json",
        platform = platform,
        stem = "{}-{}-profiler".format(board.name, config.name),
        tags = ["manual"],
        visibility = _PUBLIC,
    )

    # These build only for a Linux board.
    cc_binary(name = name + "_hhi_binary", deps = [Label("//platforms/linux:command"), name + "_builtins"], tags = ["manual"])
    built_for(name = name + "_hhi", binary = name + "_hhi_binary", platform = platform, tags = ["manual"], visibility = _PUBLIC)
