"""The commands for working on Hedgehog itself."""
