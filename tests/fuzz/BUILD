load(":fuzz.bzl", "fuzz_target")

platform(
    name = "platform",
    constraint_values = [
        "//platforms/toolchain:native-fuzz",
        "@platforms//os:linux",
    ],
)

fuzz_target(
    name = "compiler",
    deps = [
        "//compiler/driver:compilation",
        "//compiler/driver:embedded",
        "//platforms/boards/host:full_builtins",
        "//platforms/configs:linked",
        "//vm",
    ],
)

fuzz_target(
    name = "image",
    deps = [
        "//platforms/configs:full",
        "//platforms/devices:declarations",
        "//platforms/guests",
    ],
)

fuzz_target(
    name = "link",
    deps = [
        "//platforms/agent",
        "//vm/builtins:core",
    ],
)

fuzz_target(
    name = "sparrow",
    data = ["//appdist/admin:schema.sql"],
    deps = ["//appdist/server:services"],
)
