load("//rules/impl:unity.bzl", "unity_library", "unity_source")

# Text to forms, and the rewriting of one form by one macro. `library_forms` needs no more than this.
SYNTAX = [
    "directives",
    "long_forms",
    "macro_rule",
    "reader",
]

unity_library(
    name = "syntax",
    hdrs = [name + ".h" for name in SYNTAX],
    units = {"syntax_unit": [name + ".cc" for name in SYNTAX]},
    visibility = ["//compiler/driver:__pkg__"],
    deps = ["//compiler/ir"],
)

unity_library(
    name = "front",
    hdrs = glob(
        ["*.h"],
        exclude = [name + ".h" for name in SYNTAX],
    ),
    units = {"front_unit": glob(
        ["*.cc"],
        exclude = ["*_test.cc"] + [name + ".cc" for name in SYNTAX],
    )},
    visibility = ["//compiler/driver:__pkg__"],
    deps = [
        ":syntax",
        "//compiler/ir",
        "//vm:format",
    ],
)

unity_source(
    name = "tests",
    testonly = True,
    srcs = glob(["*_test.cc"]),
    visibility = ["//compiler:__pkg__"],
)
