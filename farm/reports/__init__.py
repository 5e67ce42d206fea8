"""The reports of a run, and its comparison with an earlier run."""
