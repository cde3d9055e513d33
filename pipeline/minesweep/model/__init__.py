"""The terms that kinds and runs share: points, axes, tables, tallies and requests."""
