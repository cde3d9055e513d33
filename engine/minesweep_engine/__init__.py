"""The game of Minesweeper and its mathematics. It is internal: the public interface is `minesweep`.

Each folder imports only those before it: `runtime`, `game`, `inference`, `solvers`, `play`, `census`.
`game.rules` and `solvers.registry` load neither NumPy nor Numba, so that a sweep is planned without them.
"""
