load("//tests:long.bzl", "LONG")
load("//tests:suites.bzl", "host_suite")

[host_suite(
    name = "{}-{}".format(span, style),
    srcs = [
        "//examples/compressor:day",
        "//examples/compressor:model.hl",
        "//examples/compressor:{}.hl".format(style),
        "month.hl",
    ],
    case_seconds = 600,
    defines = defines,
    tags = tags,
) for style in [
    "machines",
    "threads",
] for span, defines, tags in [
    ("days", [], []),
    (
        "month",
        ["MONTH"],
        LONG,
    ),
]]
