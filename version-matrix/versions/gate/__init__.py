"""The release gate: which version step a change needs."""
