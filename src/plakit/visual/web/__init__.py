"""What the report and the playground share: the page, its style, and the scripts that draw."""
