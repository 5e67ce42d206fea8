load("@rules_cc//cc:defs.bzl", "cc_library")
load("//tests:suites.bzl", "checked_suite")
load("//tests:unit.bzl", "google_test")

cc_library(
    name = "sparrow",
    srcs = [
        "message.cc",
        "seal.cc",
    ],
    hdrs = [
        "message.h",
        "seal.h",
    ],
    linkopts = ["-lnettle"],
    visibility = [
        "//appdist:__subpackages__",
        "//tests:__subpackages__",
    ],
)

# The C++ and the Lisp implementation are tested against the same vectors.hl.
google_test(
    name = "message_test",
    srcs = ["message_test.cc"],
    data = ["vectors.hl"],
    on = ["sanitized"],
    deps = [":sparrow"],
)

checked_suite(
    name = "sparrow-vectors",
    srcs = [
        "vectors.hl",
        "vectors_test.hl",
    ],
    boards = [
        "//platforms/boards/bluegiga",
        "//platforms/boards/host",
        "//platforms/boards/mps2-an385",
        "//platforms/boards/powerpc",
    ],
    configs = ["//platforms/configs:full"],
)
