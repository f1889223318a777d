"""All Numba code, and nothing else. `jit` explains how a loop is written."""
