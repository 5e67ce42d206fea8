"""How the compiler's own sources are compiled."""

# Under the sanitizers its tests compile the library thousands of times, which repays the optimising.
COPTS = select({
    "//platforms/toolchain:native-sanitized": ["-O1"],
    "//conditions:default": [],
})
