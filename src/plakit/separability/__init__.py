"""Whether a hyperplane splits the data, with a proof either way."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from plakit.separability.deciding import decide
    from plakit.separability.decision import Decision, Witness
else:
    # Imported when first used, so that the verifier runs without the search ever being loaded.
    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        home = "deciding" if name == "decide" else "decision"
        return getattr(import_module(f"{__name__}.{home}"), name)


__all__ = ["Decision", "Witness", "decide"]
