"""What the top of a file says of its layout, and of the role of each column."""
