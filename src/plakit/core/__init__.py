"""What every algorithm works on: the matrix, the labels, the problem and the trace."""
