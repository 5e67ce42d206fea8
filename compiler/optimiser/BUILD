load("//rules/impl:unity.bzl", "unity_library", "unity_source")

PUBLIC_HEADERS = ["optimiser.h"]

unity_library(
    name = "optimiser",
    srcs = glob(
        ["*.h"],
        exclude = PUBLIC_HEADERS,
    ),
    hdrs = PUBLIC_HEADERS,
    units = {"optimiser_unit": glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    )},
    visibility = ["//compiler/driver:__pkg__"],
    deps = [
        "//compiler/ir",
        "//vm/builtins:core",
    ],
)

unity_source(
    name = "tests",
    testonly = True,
    srcs = glob(["*_test.cc"]),
    visibility = ["//compiler:__pkg__"],
)
