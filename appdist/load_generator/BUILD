load("@rules_cc//cc:defs.bzl", "cc_binary")

cc_binary(
    name = "load_generator",
    srcs = ["main.cc"],
    visibility = ["//tests/appdist:__pkg__"],
    deps = ["//appdist/sparrow"],
)
