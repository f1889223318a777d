"""The playground: one HTML file in which people place points and watch PLA learn them."""

from plakit.visual.play.playground import play

__all__ = ["play"]
