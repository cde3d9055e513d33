"""Pooling runs and datasets into one run folder."""
