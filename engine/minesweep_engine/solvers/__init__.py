"""The built-in solvers. They are handed a position, and never the mines."""
