"""Pictures drawn with Matplotlib."""

from plakit.visual.figures.many_runs import plot_experiment
from plakit.visual.figures.pictures import (
    plot_boundary,
    plot_errors,
    plot_proof,
    plot_steps,
    save_animation,
    save_picture,
)

__all__ = [
    "plot_boundary",
    "plot_errors",
    "plot_experiment",
    "plot_proof",
    "plot_steps",
    "save_animation",
    "save_picture",
]
