load("//rules/impl:unity.bzl", "unity_library")

unity_library(
    name = "optimiser",
    srcs = glob(
        ["*.h"],
        exclude = ["optimiser.h"],
    ),
    hdrs = ["optimiser.h"],
    units = {"optimiser_unit": glob(["*.cc"])},
    visibility = ["//compiler:__pkg__"],
    deps = [
        "//compiler:passes",
        "//vm/builtins:core",
    ],
)
