"""pla plot"""

import warnings
from typing import TYPE_CHECKING, Any

import click

from plakit.cli import terminal
from plakit.cli.data_options import data_options, format_part, input_files, test_labels_option
from plakit.cli.outputs import OUTPUT, check_outputs
from plakit.cli.train import read_test
from plakit.cli.training_options import training_options
from plakit.support.errors import InputError
from plakit.support.files import ANIMATED, STILL, picture_suffix

if TYPE_CHECKING:
    from plakit.data import Dataset
    from plakit.model import Model


@click.command("plot")
@click.argument("source", metavar="DATA")
@click.option(
    "--out", type=OUTPUT, required=True, help="A .png, .svg or .pdf; or a .gif of the run."
)
@click.option(
    "--picture",
    type=click.Choice(["boundary", "steps", "errors", "proof"]),
    help="What to draw.  [default: boundary; steps for a .gif]",
)
@click.option(
    "--steps",
    type=click.IntRange(2, 200),
    metavar="N",
    help="The most panels or frames.  [default: 12; 50 for a .gif]",
)
@click.option("--test", "test_file", metavar="FILE", help="errors: add this file's curves.")
@test_labels_option
@click.option("--model", "model_file", metavar="FILE", help="Draw this saved model's boundary.")
@training_options
@data_options
def command(
    source: str,
    out: str,
    picture: str | None,
    steps: int | None,
    test_file: str | None,
    test_labels: str | None,
    model_file: str | None,
    training: dict[str, Any],
    data: dict[str, Any],
) -> None:
    """Draw the boundary, the run, its errors or the proof.

    It trains as `pla train` does, unless --model names a saved model.

    \b
    Examples:
      pla plot data.csv --out boundary.png
      pla plot data.csv --algorithm pla --out run.gif
      pla plot train.dat --algorithm pocket --test test.dat --picture errors --out errors.pdf
      pla plot new.csv --model model.json --out boundary.svg
    """
    animated = picture_suffix(out, STILL + ANIMATED) in ANIMATED
    picture = picture or ("steps" if animated else "boundary")
    if animated and picture != "steps":
        raise InputError(f"A .gif shows the steps. Write the {picture} to a .png, .svg or .pdf.")
    if steps and picture != "steps":
        raise InputError("--steps needs --picture steps, or a .gif.")
    if test_file and picture != "errors":
        raise InputError("--test needs --picture errors.")
    if model_file and picture != "boundary":
        raise InputError("A saved model keeps no steps. Leave out --model to train afresh.")
    check_outputs([out], [*input_files(source), *input_files(test_file), model_file])

    if model_file:
        model, dataset = _saved(source, model_file, training, data)
    else:
        model, dataset = _trained(source, training | {"trace": picture != "boundary"}, data)
    options: dict[str, Any] = {"steps": steps} if steps else {}
    if test_file:
        options["test"] = read_test(dataset.encoding, test_file, test_labels, data)

    from plakit.visual.figures.pictures import save_animation, save_picture

    with warnings.catch_warnings(record=True) as caught:
        if animated:
            save_animation(model, dataset, path=out, **options)
        else:
            save_picture(out, picture, model, dataset, **options)
    for message in dict.fromkeys(str(warning.message) for warning in caught):
        terminal.warn(message)
    terminal.warn(f"Wrote {out}.")


def _trained(
    source: str, training: dict[str, Any], data: dict[str, Any]
) -> tuple["Model", "Dataset"]:
    from plakit.data import Dataset
    from plakit.text.evaluations import shortcoming
    from plakit.text.outcomes import outcomes
    from plakit.workflows.training import training_job

    with training_job(source, training.pop("algorithm", None), data | training) as job:
        terminal.tell_reading(job.dataset, as_json=False)
        model = job.train()
    if model.fit.stop_reason == "interrupted":
        raise KeyboardInterrupt
    evaluation, on_boundary, _ = job.review(model)
    advice = shortcoming(model, job.dataset, training=evaluation)
    terminal.say("\n".join([*outcomes(model, on_boundary), *filter(None, [advice])]))
    assert isinstance(job.dataset, Dataset)
    return model, job.dataset


def _saved(
    source: str, path: str, training: dict[str, Any], data: dict[str, Any]
) -> tuple["Model", "Dataset"]:
    from plakit.model import load_model

    if training or data.keys() - format_part(data).keys():
        raise InputError(
            f"{path} is already trained, and knows its columns. With --model, give only the "
            "options that describe the file's format."
        )
    model = load_model(path)
    return model, model.encoding.read(source, **data)
