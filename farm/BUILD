# A project's `./hh` asks Bazel where this is.
exports_files(["start.py"])

filegroup(
    name = "sources",
    srcs = glob(["*.py"]),
    visibility = ["//farm/reports:__pkg__"],
)
