load("@rules_cc//cc:defs.bzl", "cc_library")

package(default_testonly = True)

cc_library(
    name = "gtest",
    tags = ["manual"],
    visibility = ["//visibility:public"],
    deps = ["@googletest//:gtest"],
)

cc_library(
    name = "server",
    srcs = ["server.cc"],
    hdrs = [
        "events.h",
        "server.h",
    ],
    features = ["freestanding"],
    tags = ["manual"],
    deps = [
        "//platforms/agent",
        "//platforms/configs:linked",
    ],
)

cc_library(
    name = "listener",
    srcs = ["listener.cc"],
    copts = ["-fno-access-control"],
    tags = ["manual"],
    deps = [
        ":server",
        "@googletest//:gtest",
    ],
    alwayslink = True,
)

cc_library(
    name = "google_test",
    srcs = select({
        "@platforms//os:none": [
            "bare_metal.cc",
            "bare_metal.h",
            "newlib.cc",
            "traps.cc",
        ],
        "//conditions:default": ["linux.cc"],
    }),
    # The linker then takes a `main` from one of the suite's libraries, if there is one.
    linkopts = ["-Wl,--undefined=main"],
    tags = ["manual"],
    visibility = ["//visibility:public"],
    deps = [
        ":listener",
        ":server",
        "@googletest//:gtest_main",
    ] + select({
        "@platforms//os:none": ["//platforms/bare_metal:board"],
        "//conditions:default": [],
    }),
    alwayslink = True,
)
