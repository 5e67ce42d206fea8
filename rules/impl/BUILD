load(":suite_run.bzl", "system")

system(
    name = "system",
    visibility = ["//visibility:public"],
)
