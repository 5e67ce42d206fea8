load("@hedgehog_boards//:boards.bzl", "BOARDS")
load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library")
load("//platforms/configs:configs.bzl", "CONFIGS")
load("//rules/impl:embed.bzl", "embedded_files", "version_source")
load("//rules/impl:unity.bzl", "unity_library", "unity_source")
load("//tests:unit.bzl", "google_test")

# There are several units so that they build side by side, and an edit to one source rebuilds little.
unity_library(
    name = "syntax",
    srcs = ["long_forms.h"],
    hdrs = [
        "directives.h",
        "form.h",
        "limits.h",
        "macro_rule.h",
        "reader.h",
        "source.h",
    ],
    units = {"syntax_unit": [
        "directives.cc",
        "form.cc",
        "long_forms.cc",
        "macro_rule.cc",
        "reader.cc",
        "source.cc",
    ]},
)

unity_library(
    name = "passes",
    srcs = ["capture_budget.h"],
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
        "json.h",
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
    units = {
        "front_unit": [
            "analysis.cc",
            "checks.cc",
            "expander.cc",
            "mentions.cc",
            "names.cc",
            "operator_call.cc",
            "probes.cc",
            "scope.cc",
            "simulation.cc",
            "times.cc",
            "vocabulary.cc",
            "warnings.cc",
            "written_tests.cc",
        ],
        "back_unit": [
            "assembler.cc",
            "blocking.cc",
            "codegen.cc",
            "constant_pool.cc",
            "constants.cc",
            "lifting.cc",
            "linker.cc",
            "listing.cc",
            "reach.cc",
            "threads.cc",
            "walk.cc",
        ],
        "json_unit": [
            "json.cc",
            "target.cc",
        ],
    },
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

unity_library(
    name = "command",
    srcs = [
        "command_line.h",
        "inspection.h",
        "other_targets.h",
        "suite.h",
    ],
    hdrs = ["built_in.h"],
    units = {"command_unit": [
        "command_line.cc",
        "hhc.cc",
        "inspection.cc",
        "other_targets.cc",
        "suite.cc",
    ]},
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

unity_source(
    name = "all_tests",
    testonly = True,
    srcs = glob(["*_test.cc"]),
)

google_test(
    name = "compiler_test",
    srcs = [
        "all_tests.cc",
        "test_support.h",
    ],
    on = ["sanitized"],
    deps = [
        ":all_tests",
        ":built_in",
        ":compilation",
        "//platforms/boards/host:full_builtins",
        "//platforms/configs:linked",
        "//vm:test_image",
    ],
)
