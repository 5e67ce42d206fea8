"""Bazel's labels, which it spells in several ways."""


def plain(label: str) -> str:
    """`//a:b` in the workspace, and `@hedgehog//a:b` in another repository."""
    repository, _, rest = label.lstrip("@").partition("//")
    return f"@{repository}//{rest}" if repository else f"//{rest}"


def output_of(label: str) -> str:
    """The path of a generated file among Bazel's outputs."""
    repository, _, rest = label.lstrip("@").partition("//")
    path = rest.replace(":", "/").lstrip("/")
    return f"external/{repository}/{path}" if repository else path
