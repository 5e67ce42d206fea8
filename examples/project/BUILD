load("@hedgehog//rules:defs.bzl", "hh_binary", "hh_firmware", "hh_library", "hh_test")

hh_library(
    name = "smoothing",
    srcs = ["smoothing.hl"],
)

# On every board and in both configurations, unless `boards` or `configs` says otherwise.
hh_test(
    name = "smoothing-tests",
    deps = [":smoothing"],
)

hh_binary(
    name = "app",
    srcs = ["app.hl"],
    deps = [":smoothing"],
)

hh_firmware(
    name = "app-microbit",
    srcs = ["app.hl"],
    board = "@hedgehog//platforms/boards/microbit",
    deps = [":smoothing"],
)
