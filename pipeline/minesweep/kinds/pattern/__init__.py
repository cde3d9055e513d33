"""The odds of each hidden cell of a pattern, as the rest of the board changes."""
