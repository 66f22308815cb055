"""`harness eval`: trials of tasks, their report, and how it compares with a baseline."""
