load("@hedgehog_boards//:boards.bzl", "BOARDS", "SHIPPED_BOARDS")
load("//platforms/configs:configs.bzl", "CONFIGS")
load("//rules/impl:bundle.bzl", "bundle")
load("//stdlib:files.bzl", "LIBRARY")

exports_files([".clang-tidy"])

filegroup(
    name = "firmware",
    srcs = [
        board.same_package_label(config.name)
        for board in BOARDS
        for config in CONFIGS
    ],
    visibility = ["//:__subpackages__"],
)

BUNDLED_SUITES = ["//stdlib:" + name for name in LIBRARY] + ["//tests/conformance"]

bundle(
    name = "bundle",
    blank_firmware = [board.same_package_label("field_blanks") for board in SHIPPED_BOARDS],
    compiler = "//compiler:command",
    field_firmware = [board.same_package_label("field_files") for board in BOARDS],
    firmware = [":firmware"],
    hhc = "//compiler:hhc",
    hhi = "//platforms/linux:hhi",
    language_suites = "//tests/language",
    library = "//stdlib",
    suites = BUNDLED_SUITES,
    visibility = ["//:__subpackages__"],
)

# The matrix adds the firmware of the boards that it runs on.
bundle(
    name = "bundle_without_firmware",
    compiler = "//compiler:command",
    hhc = "//compiler:hhc",
    language_suites = "//tests/language",
    library = "//stdlib",
    suites = BUNDLED_SUITES,
)

filegroup(
    name = "specification",
    srcs = ["docs/{}.md".format(page) for page in [
        "field",
        "guests",
        "language",
        "library",
        "simulation",
        "streams",
        "threads",
    ]],
    visibility = ["//visibility:public"],
)
