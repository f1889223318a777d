"""An experiment as a table of its measures."""

from typing import TYPE_CHECKING

from plakit.support.display import Block, TextTable
from plakit.support.doors import option
from plakit.text.phrases import counted, share

if TYPE_CHECKING:
    from plakit.workflows.experiments import Experiment


def experiment_page(experiment: "Experiment") -> list[Block]:
    settings, runs, statistics = experiment.settings, experiment.runs, experiment.statistics()
    if settings.traits.result != "pocket":
        del statistics["last_test_error_rate"]  # it would repeat the test error rate
    header = ["", *(name.replace("standard_", "std ") for name in statistics["updates"])]
    rows = [
        [name.replace("_", " "), *(f"{figure:.5g}" for figure in figures.values())]
        for name, figures in statistics.items()
        if figures["mean"] is not None
    ]
    order = "given" if settings.has_given_order else settings.order
    return [
        f"{settings.title}, {order} order, {counted(runs, 'run')}:",
        TextTable(header, rows),
        f"{share(experiment.unfinished, runs, 'run')} stopped with a row still wrong.",
        *cut_off_note(experiment),
    ]


def cut_off_note(experiment: "Experiment") -> list[str]:
    if not experiment.cut_off:
        return []
    budget = "max_iter" if experiment.settings.max_updates is None else "max_updates"
    return [
        f"{counted(experiment.cut_off, 'run was', 'runs were')} cut off before converging. So "
        "convergence needs more updates and passes than the table shows. To allow more, raise "
        f"{option(budget).rstrip('=')}."
    ]
