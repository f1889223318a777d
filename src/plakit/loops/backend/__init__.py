"""All that touches the insides of Numba and LLVM. `jit` explains how a loop is written."""
