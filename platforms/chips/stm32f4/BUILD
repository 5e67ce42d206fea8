load("@rules_cc//cc:defs.bzl", "cc_library")

# The console, clock and device drivers of every STM32F4 board. A board adds only its LED.
cc_library(
    name = "stm32f4",
    srcs = [
        "board.cc",
        "devices.cc",
    ],
    tags = ["manual"],
    visibility = ["//visibility:public"],
    deps = [
        "//platforms/bare_metal:board",
        "//platforms/bare_metal:systick",
    ],
    alwayslink = True,
)
