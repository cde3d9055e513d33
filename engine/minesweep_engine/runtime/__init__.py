"""All that bends Numba or LLVM. In a kernel every integer is an int64, and nothing is allocated."""
