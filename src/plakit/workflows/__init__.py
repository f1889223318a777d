"""Whole jobs, which the command line and the Python functions both call."""
