"""pla experiment"""

from typing import Any

import click

from plakit.cli import terminal
from plakit.cli.data_options import data_options, input_files, test_labels_option
from plakit.cli.generate import KIND, problem_options
from plakit.cli.outputs import CSV_OUTPUT, OUTPUT, check_outputs, json_option
from plakit.cli.train import read_test
from plakit.cli.training_options import training_options
from plakit.support.errors import InputError
from plakit.support.files import picture_suffix


@click.command("experiment")
@click.argument("source", metavar="[DATA]", required=False)
@click.option("--runs", type=click.IntRange(min=1), default=1000, show_default=True, metavar="N")
@click.option("--test", "test_file", metavar="FILE", help="Score each run on this labelled file.")
@test_labels_option
@click.option("--out", type=CSV_OUTPUT, help="Write a row for each run, as CSV.")
@click.option("--plot", type=OUTPUT, help="Draw a histogram and curves: .png, .svg or .pdf.")
@click.option("--generate", "kind", type=KIND, help="In place of DATA: a fresh problem each run.")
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
    """Repeat training under many seeds, and summarise.

    Unless told otherwise it runs PLA in random order.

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
            raise InputError("The options that shape a problem need --generate, in place of DATA.")
        given["X"] = dataset = read_dataset(source, **data)
        given["test"] = read_test(dataset.encoding, test_file, test_labels, data)
        terminal.tell_reading(dataset, as_json)
    else:
        given["intercept_scaling"] = data.pop("x0", 1.0)
        if data or test_file:
            raise InputError(
                "--generate takes no test file, and of the data options only --x0. "
                "--dimensions sets the number of features."
            )
        if "margin" in given and "margin" not in problem:
            terminal.warn("--margin is the learner's margin. That of the data is --gap.")
        if not as_json:
            terminal.say(f"Each run draws a fresh {kind} problem.")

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
