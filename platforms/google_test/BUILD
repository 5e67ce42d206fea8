load("@rules_cc//cc:defs.bzl", "cc_library")

cc_library(
    name = "google_test",
    testonly = True,
    srcs = ["main.cc"] + select({
        "@platforms//os:none": ["bare_metal.cc"],
        "//conditions:default": [],
    }),
    linkopts = select({
        "@platforms//os:none": ["--specs=nosys.specs"],
        "//conditions:default": [],
    }),
    tags = ["manual"],
    textual_hdrs = ["bare_metal.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//platforms/agent",
        "//platforms/configs:linked",
        "@googletest//:gtest",
    ],
    alwayslink = True,
)
