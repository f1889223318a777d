"""From bytes to cells. Each format loads its own library, and only when it is met."""
