"""From files to labelled matrices."""
