"""A run from end to end: plan, execute, store, aggregate and report."""
