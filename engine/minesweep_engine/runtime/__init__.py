"""The code that extends Numba and LLVM to compile the engine's functions, which are called kernels.

In a kernel every integer is an int64, and nothing is allocated.
"""
