load("@hedgehog_boards//:boards.bzl", "BOARDS")
load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library")
load("//platforms/configs:configs.bzl", "CONFIGS")
load("//rules/impl:embed.bzl", "embedded_files", "version_source")
load("//tests:unit.bzl", "google_test")

# The passes are in several libraries so that an edit to one header rebuilds little, and so that
# releases share most of their cached actions.
cc_library(
    name = "syntax",
    srcs = [
        "directives.cc",
        "form.cc",
        "long_forms.cc",
        "long_forms.h",
        "macro_rule.cc",
        "reader.cc",
        "source.cc",
    ],
    hdrs = [
        "directives.h",
        "form.h",
        "limits.h",
        "macro_rule.h",
        "reader.h",
        "source.h",
    ],
)

cc_library(
    name = "passes",
    srcs = [
        "analysis.cc",
        "assembler.cc",
        "blocking.cc",
        "capture_budget.h",
        "checks.cc",
        "codegen.cc",
        "constant_pool.cc",
        "constants.cc",
        "expander.cc",
        "lifting.cc",
        "linker.cc",
        "listing.cc",
        "mentions.cc",
        "names.cc",
        "operator_call.cc",
        "probes.cc",
        "reach.cc",
        "scope.cc",
        "simulation.cc",
        "target.cc",
        "threads.cc",
        "times.cc",
        "vocabulary.cc",
        "walk.cc",
        "warnings.cc",
        "written_tests.cc",
    ],
    hdrs = [
        "analysis.h",
        "assembler.h",
        "blocking.h",
        "checks.h",
        "codegen.h",
        "constant_pool.h",
        "constants.h",
        "expander.h",
        "ir.h",
        "lifting.h",
        "linker.h",
        "listing.h",
        "mentions.h",
        "names.h",
        "operator_call.h",
        "probes.h",
        "reach.h",
        "scope.h",
        "simulation.h",
        "target.h",
        "threads.h",
        "times.h",
        "vocabulary.h",
        "walk.h",
        "warnings.h",
        "written_tests.h",
    ],
    visibility = ["//compiler/optimiser:__pkg__"],
    deps = [
        ":syntax",
        "//vm:format",
    ],
)

cc_library(
    name = "compilation",
    srcs = ["compilation.cc"],
    hdrs = ["compilation.h"],
    visibility = ["//tests/fuzz:__pkg__"],
    deps = [
        ":passes",
        "//compiler/optimiser",
    ],
    alwayslink = True,
)

TARGETS = [
    board.same_package_label(config.name + ".json")
    for board in BOARDS
    for config in CONFIGS
]

embedded_files(
    name = "library_source",
    srcs = ["//stdlib"],
    out = "library_files.cc",
    function = "LibraryFiles",
)

embedded_files(
    name = "targets_source",
    srcs = TARGETS,
    out = "target_files.cc",
    function = "TargetFiles",
)

version_source(
    name = "version_source",
    out = "version.cc",
)

cc_library(
    name = "built_in",
    srcs = [
        "library_files.cc",
        "target_files.cc",
        "version.cc",
    ],
    hdrs = ["built_in.h"],
    additional_compiler_inputs = TARGETS + ["//stdlib"],
    visibility = ["//tests/fuzz:__pkg__"],
    alwayslink = True,
)

cc_library(
    name = "command",
    srcs = [
        "command_line.cc",
        "command_line.h",
        "hhc.cc",
        "inspection.cc",
        "inspection.h",
        "other_targets.cc",
        "other_targets.h",
        "suite.cc",
        "suite.h",
    ],
    hdrs = ["built_in.h"],
    visibility = ["//:__pkg__"],
    deps = [":compilation"],
)

cc_binary(
    name = "hhc",
    visibility = ["//visibility:public"],
    deps = [
        ":built_in",
        ":command",
    ],
)

cc_binary(
    name = "library_forms",
    srcs = ["library_forms.cc"],
    deps = [":syntax"],
)

google_test(
    name = "compiler_test",
    srcs = glob(["*_test.cc"]) + ["test_support.h"],
    on = ["sanitized"],
    deps = [
        ":built_in",
        ":compilation",
        "//platforms/boards/host:full_builtins",
        "//platforms/configs:linked",
        "//vm:test_image",
    ],
)
