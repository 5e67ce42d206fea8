load("//rules/python:package.bzl", "python_package")

python_package(
    name = "web",
    data = glob(["templates/*"]),
    deps = ["//appdist/admin"],
)
