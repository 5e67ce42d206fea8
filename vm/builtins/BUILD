load("//rules/impl:group.bzl", "hh_extension")

package(
    default_visibility = ["//visibility:public"],
    features = ["freestanding"],
)

hh_extension(
    name = "core",
    srcs = [
        "search.cc",
        "search.h",
        "strings.cc",
        "system.cc",
        "trees.cc",
        "tuples.cc",
    ],
    declarations = "hh::builtins::kCore",
    header = "core.h",
)

hh_extension(
    name = "crypto",
    srcs = [
        "chacha20_poly1305.cc",
        "crypto.cc",
    ],
    declarations = "hh::builtins::kCrypto",
    header = "crypto.h",
)

hh_extension(
    name = "streams",
    srcs = [
        "streams.cc",
        "string_stream.cc",
    ],
    declarations = "hh::builtins::kStreams",
    header = "streams.h",
)
