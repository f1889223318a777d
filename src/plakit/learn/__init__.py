"""Python drivers of the learning algorithms."""
