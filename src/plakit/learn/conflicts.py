"""Parameters that are legal one by one, but not together."""

from typing import TYPE_CHECKING

from plakit.support.doors import current_door, named, option
from plakit.support.errors import InputError

if TYPE_CHECKING:
    from plakit.learn.settings import Settings


def refuse_conflicts(settings: "Settings") -> None:
    traits, order = settings.traits, settings.order
    if settings.max_passes is None and (settings.max_updates is None or settings.averages):
        raise InputError("max_iter needs a number here, or the run might never end.")
    if settings.patience is not None and order != "random":
        raise InputError(f"Patience counts random picks, so it needs {option('order', 'random')}.")
    if isinstance(settings.eta0, str) and traits.defaults["eta0"] != "auto":
        raise InputError(f"{named('eta0')} must be a number above 0. Only Adaline takes 'auto'.")
    if settings.start is not None:
        for name in "init", "threshold":
            if name in traits.defaults and (value := getattr(settings, name)) not in (
                "zeros",
                None,
            ):
                raise InputError(f"Give {named('start')} or {option(name, value)}, not both.")
    if settings.has_given_order and (traits.result == "search" or not traits.linear):
        raise InputError(
            f"{traits.title} cannot follow a list of rows in {named('order')}. "
            f"Use {option('algorithm', 'pla')}."
        )
    if settings.batch and (order != "cyclic" or settings.repeat):
        other = option("repeat", True) if settings.repeat else named("order")
        raise InputError(f"A batch is all the rows at once. Leave out {other}.")
    if settings.is_penalised:
        _refuse_with_penalty(settings)
    elif order == "first-mistake" and traits.rules[0].has_cost:
        raise InputError(
            f"Every row makes an update, so {option('order', order)} would see only one."
        )
    # A grid search in Python tries alpha with and without a penalty.
    if current_door() == "command" and "alpha" in traits.defaults:
        if settings.alpha != traits.defaults["alpha"] and not settings.penalty:
            raise InputError("--alpha is the strength of a penalty. Name one with --penalty.")
        if settings.l1_ratio != traits.defaults["l1_ratio"] and settings.penalty != "elasticnet":
            raise InputError("--l1-ratio needs --penalty elasticnet.")


def _refuse_with_penalty(settings: "Settings") -> None:
    if settings.multiclass == "joint":
        raise InputError(f"A penalty needs {option('multiclass', 'ovr')}.")
    waits_for_a_right_row = {
        option("repeat", True): settings.repeat,
        named("patience"): settings.patience,
        option("order", "first-mistake"): settings.order == "first-mistake",
    }
    for other, is_given in waits_for_a_right_row.items():
        if is_given:
            raise InputError(f"Under a penalty every visit is an update. Leave out {other}.")
