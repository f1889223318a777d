"""Whether a hyperplane splits the data, with a proof either way."""
