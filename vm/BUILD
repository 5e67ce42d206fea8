load("@hedgehog_boards//:boards.bzl", "BOARDS")
load("@rules_cc//cc:defs.bzl", "cc_library")
load("//rules:defs.bzl", "hh_cc_test")
load("//rules/impl:unity.bzl", "unity_source")
load("//tests:unit.bzl", "google_test")

package(
    default_visibility = ["//visibility:public"],
    features = ["freestanding"],
)

# The definitions that the compiler shares with the interpreter.
cc_library(
    name = "format",
    srcs = ["image_header.cc"],
    hdrs = [
        "arithmetic.h",
        "builtin.h",
        "bytes.h",
        "configuration.h",
        "error.h",
        "image.h",
        "image_header.h",
        "instructions.h",
        "milestone.h",
        "probe.h",
        "value.h",
    ],
)

cc_library(
    name = "runtime",
    srcs = [
        "context.cc",
        "heap.cc",
        "machine.cc",
        "printer.cc",
        "stream.cc",
        "tree.cc",
        "verifier.cc",
    ],
    hdrs = [
        "context.h",
        "heap.h",
        "machine.h",
        "printer.h",
        "stream.h",
        "tree.h",
        "verifier.h",
    ],
    visibility = ["//visibility:private"],
    deps = [":format"],
)

# The dispatch loop is optimised for speed, even on boards where the rest is optimised for size.
cc_library(
    name = "vm",
    srcs = [
        "interpreter.cc",
        "registers.h",
    ],
    copts = select({
        "//platforms/toolchain:native-fuzz": [],
        "//conditions:default": [
            "-O2",
            "-fno-tree-loop-distribute-patterns",  # Keeps short loops from becoming calls of memmove.
            "-fno-tree-vectorize",
        ],
    }) + select({
        "@platforms//os:none": ["-freorder-blocks-algorithm=simple"],  # Saves flash: it duplicates no code.
        "//conditions:default": [],
    }),
    deps = [":runtime"],
)

cc_library(
    name = "test_image",
    testonly = True,
    hdrs = ["test_image.h"],
    deps = ["//vm/builtins:core"],
)

unity_source(
    name = "all_tests",
    testonly = True,
    srcs = glob(["*_test.cc"]),
)

TESTED = [
    ":all_tests",
    ":test_image",
    "//vm/builtins:streams",
]

google_test(
    name = "vm_test",
    srcs = ["all_tests.cc"],
    on = [
        "sanitized",
        "collect-always",
    ],
    deps = TESTED,
)

hh_cc_test(
    name = "vm-unit",
    srcs = ["all_tests.cc"],
    boards = [board for board in BOARDS if board.name in ("host", "bluegiga", "powerpc", "mps2-an385")],
    case_seconds = 300,  # One case takes over a minute by the clock of mps2-an385.
    copts = [
        "-Og",  # It compiles as fast as -O0.
        "-fmacro-prefix-map=./=",  # Removes "./" from the file names that the tests report.
    ],
    deps = TESTED,
)
