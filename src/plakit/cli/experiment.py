"""pla experiment"""

from typing import Any

import click

from plakit.cli import terminal
from plakit.cli.data_options import data_options, input_files, test_labels_option
from plakit.cli.generate import KIND, problem_options
from plakit.cli.help_sections import SectionedCommand
from plakit.cli.outputs import CSV_OUTPUT, OUTPUT, check_outputs, json_option
from plakit.cli.train import read_test
from plakit.cli.training_options import training_options
from plakit.support.errors import InputError
from plakit.support.files import picture_suffix


@click.command("experiment", cls=SectionedCommand)
@click.argument("source", metavar="[DATA]", required=False)
@click.option(
    "--runs",
    type=click.IntRange(min=1),
    default=1000,
    metavar="N",
    help="The number of runs.  [default: 1000]",
)
@click.option(
    "--test", "test_file", metavar="FILE", help="Count each run's errors on this labelled file."
)
@test_labels_option
@click.option("--out", type=CSV_OUTPUT, help="Write a row for each run to this .csv file.")
@click.option("--plot", type=OUTPUT, help="Draw a histogram and curves: .png, .svg or .pdf.")
@click.option(
    "--generate",
    "kind",
    type=KIND,
    help="Instead of DATA, make up new data for each run. See `pla generate --help`.",
)
@problem_options(features="--dimensions", margin="--gap")
@json_option
@training_options
@data_options
def command(
    source: str | None,
    runs: int,
    test_file: str | None,
    test_labels: str | None,
    out: str | None,
    plot: str | None,
    kind: str | None,
    problem: dict[str, Any],
    as_json: bool,
    training: dict[str, Any],
    data: dict[str, Any],
) -> None:
    """Train many times with different seeds, and show statistics.

    By default it runs PLA, and visits the rows in random order. It shows the mean, the median and
    the spread of the number of updates, of the error rate and of other measures.

    \b
    Examples:
      pla experiment hw1.dat --order random-cycle --runs 2000 --plot updates.png
      pla experiment train.dat --algorithm pocket --max-updates 50 --test test.dat
      pla experiment --generate line --rows 10 --out runs.csv
    """
    from plakit.data import read_dataset
    from plakit.text.statistics import cut_off_note
    from plakit.workflows.experiments import run_experiment

    check_outputs([out, plot], [*input_files(source), *input_files(test_file)])
    if plot:
        picture_suffix(plot)
    if (source is None) == (kind is None):
        raise InputError("Give either a DATA file or --generate KIND.")
    given = training
    if source is not None:
        if problem:
            raise InputError("Options such as --rows and --noise need --generate instead of DATA.")
        given["X"] = dataset = read_dataset(source, **data)
        given["test"] = read_test(dataset.encoding, test_file, test_labels, data)
        terminal.tell_reading(dataset, as_json)
    else:
        given["intercept_scaling"] = data.pop("x0", 1.0)
        if data or test_file:
            raise InputError(
                "With --generate, you cannot use --test or any data option except --x0. "
                "To set the number of features, use --dimensions."
            )
        if "margin" in given and "margin" not in problem:
            terminal.warn("--margin changes the update rule. For a gap in the data, use --gap.")
        if not as_json:
            terminal.say(f"Each run uses new data of the kind {kind}.")

    experiment = run_experiment(runs=runs, generate=kind, problem=problem, **given)
    if out:
        experiment.to_csv(out)
    if as_json:
        terminal.say_json(experiment.summary(), given.get("X"), given.get("test"))
        for note in cut_off_note(experiment):
            terminal.warn(note)
    else:
        terminal.say(str(experiment))
    if plot:
        from plakit.visual import plot_experiment

        plot_experiment(experiment, path=plot)
