"""Whether a hyperplane splits the data, with a proof either way."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from plakit.separability.deciding import Verdicts, check_separability, decide
    from plakit.separability.decision import Decision, Witness
    from plakit.separability.work import WORK_LIMIT

__all__ = ["WORK_LIMIT", "Decision", "Verdicts", "Witness", "check_separability", "decide"]

# Imported when first used, so that the verifier runs without the search ever being loaded.
_HOMES = {"WORK_LIMIT": "work", "Decision": "decision", "Witness": "decision"}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES.get(name, 'deciding')}"), name)
