load("//rules/impl:unity.bzl", "unity_library", "unity_source")

PUBLIC_HEADERS = [
    "assembler.h",
    "linker.h",
    "listing.h",
]

unity_library(
    name = "back",
    srcs = glob(
        ["*.h"],
        exclude = PUBLIC_HEADERS,
    ),
    hdrs = PUBLIC_HEADERS,
    units = {"back_unit": glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    )},
    visibility = ["//compiler/driver:__pkg__"],
    deps = [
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
