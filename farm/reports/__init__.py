"""What a report says about a commit: how a run differs from an earlier one."""
