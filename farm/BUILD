# A project's `./hh` asks Bazel where this is.
exports_files(["start.py"])
