"""Plumbing that knows nothing of perceptrons: errors, files, threads, progress and memory."""
