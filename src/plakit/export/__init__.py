"""Results written in formats that other programs read."""
