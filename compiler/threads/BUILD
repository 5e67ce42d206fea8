load("//rules/impl:unity.bzl", "unity_library", "unity_source")

PUBLIC_HEADERS = ["threads.h"]

unity_library(
    name = "threads",
    srcs = glob(
        ["*.h"],
        exclude = PUBLIC_HEADERS,
    ),
    hdrs = PUBLIC_HEADERS,
    units = {"threads_unit": glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    )},
    visibility = ["//compiler/driver:__pkg__"],
    deps = ["//compiler/ir"],
)

unity_source(
    name = "tests",
    testonly = True,
    srcs = glob(["*_test.cc"]),
    visibility = ["//compiler:__pkg__"],
)
