"""All Numba code, and nothing else. `backend.jit` explains how a loop is written."""
