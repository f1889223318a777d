"""Pictures and the HTML report.

The modules here work out what to show, in NumPy. `figures` draws it with Matplotlib, and `report`
hands it to a browser.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = [
    "Animation",
    "animate",
    "plot_boundary",
    "plot_cost",
    "plot_data",
    "plot_errors",
    "plot_experiment",
    "plot_passes",
    "plot_proof",
    "plot_steps",
    "plot_update",
    "save_animation",
]

if TYPE_CHECKING:
    from plakit.visual.figures import (
        Animation,
        animate,
        plot_boundary,
        plot_cost,
        plot_data,
        plot_errors,
        plot_experiment,
        plot_passes,
        plot_proof,
        plot_steps,
        plot_update,
        save_animation,
    )
else:

    def __getattr__(name: str) -> object:
        # Imported when first used, so that a report does not load Matplotlib.
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module("plakit.visual.figures"), name)
