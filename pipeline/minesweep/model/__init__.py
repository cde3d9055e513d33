"""The types that experiments and runs share: points, axes, tables, tallies and requests."""
