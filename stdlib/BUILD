load("//tests:suites.bzl", "checked_suite")
load(":files.bzl", "LIBRARY")

filegroup(
    name = "stdlib",
    srcs = [name + ".hl" for name in LIBRARY],
    visibility = ["//visibility:public"],
)

[checked_suite(
    name = name,
    srcs = [name + ".hl"],
    kind = "library-tests",
    over_serial = name == "binary",  # It proves each board's serial link.
) for name in LIBRARY]
