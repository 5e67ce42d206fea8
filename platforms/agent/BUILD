load("@rules_cc//cc:defs.bzl", "cc_library")
load("//tests:unit.bzl", "google_test")

package(
    default_visibility = ["//visibility:public"],
    features = ["freestanding"],
)

cc_library(
    name = "wire",
    srcs = [
        "frame.cc",
        "upload.cc",
    ],
    hdrs = [
        "frame.h",
        "upload.h",
    ],
    deps = ["//vm:format"],
)

[cc_library(
    name = name,
    srcs = [
        "agent.cc",
        "link.cc",
    ] + srcs,
    hdrs = [
        "agent.h",
        "link.h",
        "profile.h",
        "protocol.h",
        "request_loop.h",
    ],
    defines = defines,
    deps = [
        ":wire",
        "//platforms/port",
        "//vm",
    ],
) for name, srcs, defines in [
    ("agent", [], []),
    (
        "profiler",
        ["profile.cc"],
        ["HH_PROFILER"],
    ),
]]

[cc_library(
    name = name,
    srcs = ["main.cc"],
    deps = [
        agent,
        "//platforms/configs:linked",
    ],
    alwayslink = True,
) for name, agent in [
    ("main", ":agent"),
    ("profiler_main", ":profiler"),
]]

google_test(
    name = "wire_test",
    srcs = ["wire_test.cc"],
    on = ["sanitized"],
    deps = [":wire"],
)
