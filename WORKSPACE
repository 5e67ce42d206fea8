workspace(name = "hedgehog")

load("//rules:workspace.bzl", "hedgehog_workspace")

hedgehog_workspace()
