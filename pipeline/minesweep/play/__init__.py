"""Games from Python: dealt or given, stepped by hand or played by a solver, and measured."""
