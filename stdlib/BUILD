load("//tests:suites.bzl", "checked_suite")
load(":files.bzl", "LIBRARY")

filegroup(
    name = "stdlib",
    srcs = LIBRARY.values(),
    visibility = ["//visibility:public"],
)

[checked_suite(
    name = name,
    srcs = [LIBRARY[name]],
    kind = "library-tests",
    over_serial = name == "binary",  # It proves each board's serial link.
) for name in LIBRARY]
