"""The reference manual of the builtins and the library."""
