"""Paths that are the same whether Hedgehog is the workspace or one of its repositories."""

def path_in_repository(file):
    return file.short_path.split("/", 2)[2] if file.short_path.startswith("../") else file.short_path
