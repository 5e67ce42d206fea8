load("//rules/python:package.bzl", "python_package")

python_package(name = "hil")
