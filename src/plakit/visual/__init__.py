"""Pictures and the HTML report.

`subject`, `history`, `scenes`, `regions` and `charts` work out what to show, in NumPy.
`figures` draws it with Matplotlib, and `report` hands it to a browser.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = [
    "plot_boundary",
    "plot_errors",
    "plot_experiment",
    "plot_proof",
    "plot_steps",
    "save_animation",
]

if TYPE_CHECKING:
    from plakit.visual.figures.many_runs import plot_experiment
    from plakit.visual.figures.pictures import (
        plot_boundary,
        plot_errors,
        plot_proof,
        plot_steps,
        save_animation,
    )
else:

    def __getattr__(name: str) -> object:
        # Imported when first used, so that a report does not load Matplotlib.
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        module = "many_runs" if name == "plot_experiment" else "pictures"
        return getattr(import_module(f"plakit.visual.figures.{module}"), name)
