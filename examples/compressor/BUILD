load("//rules:defs.bzl", "hh_scenario", "hh_test")

exports_files(glob(["*.hl"]))

filegroup(
    name = "sources",
    srcs = glob(["*.hl"]),
    visibility = ["//bench:__pkg__"],
)

hh_scenario(
    name = "day",
    src = "day.toml",
    data = ["pressure.csv"],
    visibility = ["//tests/endurance:__pkg__"],
)

[hh_test(
    name = "example-compressor-" + style,
    srcs = [
        "model.hl",
        style + ".hl",
        "tests.hl",
    ],
    configs = ["//platforms/configs:full"],
) for style in [
    "machines",
    "threads",
]]

hh_test(
    name = "example-compressor-field",
    # do not sort
    srcs = [
        "model.hl",
        "machines.hl",
        "field.hl",
    ],
    configs = ["//platforms/configs:full"],
)
