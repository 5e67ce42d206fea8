load("//rules/impl:image.bzl", "compiled_image")

compiled_image(
    name = "relay",
    srcs = ["relay.hl"],
    out = "relay.hlo",
    lines = "relay.hlo.lines",
    target = "//platforms/boards/bluegiga:full.json",
    visibility = ["//tests/appdist:__pkg__"],
)
