"""An experiment as a table of its measures."""

from typing import TYPE_CHECKING

from plakit.support.doors import option
from plakit.text.phrases import counted, share

if TYPE_CHECKING:
    from plakit.workflows.experiments import Experiment


def experiment_table(experiment: "Experiment") -> list[str]:
    settings, runs, statistics = experiment.settings, experiment.runs, experiment.statistics()
    order = "given" if settings.has_given_order else settings.order
    lines = [
        f"{settings.traits.title}, {order} order, {counted(runs, 'run')}:",
        " " * 20 + "".join(f"{n.replace('standard_', 'std '):>11}" for n in statistics["updates"]),
    ]
    for name, figures in statistics.items():
        repeats = name == "last_test_error_rate" and settings.traits.result != "pocket"
        if figures["mean"] is not None and not repeats:
            numbers = "".join(f"{figure:>11.5g}" for figure in figures.values())
            lines.append(f"{name.replace('_', ' '):<20}{numbers}")
    lines.append(f"{share(experiment.unfinished, runs, 'run')} stopped with a row still wrong.")
    return lines + cut_off_note(experiment)


def cut_off_note(experiment: "Experiment") -> list[str]:
    if not experiment.cut_off:
        return []
    budget = "max_iter" if experiment.settings.max_updates is None else "max_updates"
    return [
        f"{counted(experiment.cut_off, 'run was', 'runs were')} cut off before converging, so the "
        "figures for updates and passes are only lower limits on what convergence takes. "
        f"{option(budget).rstrip('=')} sets the budget."
    ]
