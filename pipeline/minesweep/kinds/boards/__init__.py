"""The fixed suite of boards."""
