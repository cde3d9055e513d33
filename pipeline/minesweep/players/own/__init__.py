"""Users' own solvers: a Python class or any program, each in a process of its own under our referee."""
