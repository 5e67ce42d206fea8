"""The serial link to a board, and the `Board` interface."""
