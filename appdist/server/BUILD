load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library")

cc_library(
    name = "services",
    srcs = [
        "allowance.cc",
        "application.cc",
        "database.cc",
        "distribution.cc",
        "rollouts.cc",
        "session.cc",
        "status.cc",
    ],
    hdrs = [
        "allowance.h",
        "database.h",
        "services.h",
    ],
    linkopts = ["-lsqlite3"],
    visibility = ["//tests/fuzz:__pkg__"],
    deps = ["//appdist/sparrow"],
)

cc_binary(
    name = "sparrowd",
    srcs = [
        "desk.cc",
        "desk.h",
        "lines.cc",
        "lines.h",
        "main.cc",
    ],
    visibility = ["//visibility:public"],
    deps = [":services"],
)
