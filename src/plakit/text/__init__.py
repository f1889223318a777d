"""All prose about data and results. It describes what it is given, so any room may call it."""
