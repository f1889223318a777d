"""From cells to the numbers and classes that a learner sees."""
