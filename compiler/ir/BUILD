load("//rules/impl:unity.bzl", "unity_library", "unity_source")

unity_library(
    name = "ir",
    hdrs = glob(["*.h"]),
    units = {"ir_unit": glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    )},
    visibility = [
        "//compiler/back:__pkg__",
        "//compiler/driver:__pkg__",
        "//compiler/front:__pkg__",
        "//compiler/optimiser:__pkg__",
        "//compiler/threads:__pkg__",
    ],
    deps = ["//vm:format"],
)

unity_source(
    name = "tests",
    testonly = True,
    srcs = glob(["*_test.cc"]),
    visibility = ["//compiler:__pkg__"],
)
