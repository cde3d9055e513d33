"""Who plays: the built-in solvers, and users' own."""
