"""The game of Minesweeper and its mathematics.

This package is internal: the public interface is `minesweep`. `rules` and `solvers` import neither
NumPy nor Numba, so that a sweep can be planned and refused before either loads. The other top-level
modules are typed Python over the compiled code in `kernels`.
"""
