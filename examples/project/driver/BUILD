load("@hedgehog//rules:defs.bzl", "hh_cc_test")

hh_cc_test(
    name = "parity",
    srcs = [
        "parity.h",
        "parity_test.cc",
    ],
    boards = [
        "@hedgehog//platforms/boards/host",
        "@hedgehog//platforms/boards/mps2-an385",
    ],
)
