"""pla plot"""

import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click
from click import Option

from plakit.cli import terminal
from plakit.cli.data_options import (
    data_options,
    format_part,
    input_files,
    option_group,
    test_labels_option,
)
from plakit.cli.help_sections import Section, SectionedCommand, under
from plakit.cli.outputs import OUTPUT, check_outputs
from plakit.cli.train import read_test
from plakit.cli.training_options import number_list, training_options
from plakit.support.errors import InputError
from plakit.support.files import ANIMATED, STILL, picture_suffix
from plakit.text.phrases import listed

if TYPE_CHECKING:
    from plakit.data import Dataset
    from plakit.model import Model


# Each option that suits only some pictures, by its keyword in Python, and those pictures.
_SUITS = {
    "steps": ["steps"],
    "update": ["update"],
    "test": ["errors"],
    "lines": ["boundary", "data", "steps"],
    "model": ["boundary"],
    "weights": ["boundary"],
}


def _lines(_context: object, _option: object, texts: tuple[str, ...]) -> list[object] | None:
    """Each is a known name or weights, and may follow NAME=."""
    lines: list[object] = []
    for name, _, line in (text.rpartition("=") for text in texts):
        found = line if line[:1].isalpha() else number_list(line)
        lines.append({name: found} if name else found)
    return lines or None


_LOOK = under(
    Section.LOOK,
    xlim=Option(["--xlim"], type=number_list, metavar="LOW,HIGH", help="The range of the x axis."),
    ylim=Option(["--ylim"], type=number_list, metavar="LOW,HIGH", help="The range of the y axis."),
    title=Option(["--title"], help="The title of the picture."),
    size=Option(["--size"], type=number_list, metavar="WIDTH,HEIGHT", help="The size, in inches."),
    dpi=Option(
        ["--dpi"], type=float, metavar="N", help="Pixels per inch.  [default: 150; 100 for a .gif]"
    ),
    speed=Option(["--speed"], type=float, metavar="N", help="For a .gif: frames per second."),
    style=Option(["--style"], metavar="NAME", help="A Matplotlib style, such as dark_background."),
    font_size=Option(
        ["--font-size"],
        type=click.FloatRange(4, 40),
        metavar="POINTS",
        help="The size of the text.  [default: 10]",
    ),
)
_picture_options = option_group(
    "options",
    steps=Option(
        ["--steps"],
        type=click.IntRange(2, 200),
        metavar="N",
        help="For steps: show at most N panels or frames.  [default: 12; 50 for a .gif]",
    ),
    update=Option(
        ["--update"],
        type=click.IntRange(1),
        metavar="N",
        help="For update: show update N.  [default: one of each kind of mistake]",
    ),
    test=Option(["--test"], metavar="FILE", help="For errors: also show the errors on this file."),
    lines=Option(
        ["--line"],
        multiple=True,
        callback=_lines,
        metavar="LINE",
        help="For boundary, data and steps: draw another line. LINE is least-squares, widest, "
        "the weights W0,W1,W2, or NAME=W0,W1,W2.",
    ),
    model=Option(["--model"], metavar="FILE", help="For boundary: draw this saved model."),
    weights=Option(
        ["--weights"],
        type=number_list,
        metavar="W0,W1,...",
        help="For boundary: draw these weights.",
    ),
)


@click.command("plot", cls=SectionedCommand)
@click.argument("source", metavar="DATA")
@click.option(
    "--out", type=OUTPUT, required=True, help="The file to write: .png, .svg, .pdf or .gif."
)
@click.option(
    "--picture",
    type=click.Choice(["boundary", "data", "update", "steps", "passes", "errors", "cost", "proof"]),
    metavar="NAME",
    help="One of the pictures above.  [default: boundary; steps for a .gif]",
)
@_picture_options
@test_labels_option
@option_group("look", **_LOOK)
@training_options
@data_options
def command(
    source: str,
    out: str,
    picture: str | None,
    options: dict[str, Any],
    test_labels: str | None,
    look: dict[str, Any],
    training: dict[str, Any],
    data: dict[str, Any],
) -> None:
    """Draw the data, the boundary, an update or the whole run.

    It trains as `pla train` does, unless you give --model or --weights. --picture is one of:

    \b
    boundary  the rows, the line and each class's region
    data      the rows only
    update    one update as arrows: w, x and w + y x
    steps     a panel for each update, or an animation in a .gif
    passes    the mistakes in each pass (epoch)
    errors    the error rate after each update
    cost      Adaline's cost in each pass
    proof     why PLA must stop on separable data

    \b
    Examples:
      pla plot data.csv --out boundary.png
      pla plot data.csv --algorithm pla --out run.gif --speed 2
      pla plot data.csv --algorithm pla --picture update --out rule.svg
      pla plot data.csv --weights -3,1,1 --line widest --out lines.pdf
      pla plot train.dat --algorithm pocket --test test.dat --picture errors --out errors.pdf
    """
    animated = picture_suffix(out, STILL + ANIMATED) in ANIMATED
    picture = picture or ("steps" if animated else "update" if "update" in options else "boundary")
    _check_options(picture, animated, options, look, training)
    inputs = [*input_files(source), *input_files(options.get("test")), options.get("model")]
    check_outputs([out], inputs)

    from plakit.data import read_dataset
    from plakit.visual import figures
    from plakit.visual.figures.canvas import Canvas
    from plakit.visual.figures.style import styled

    with styled(look.pop("style", None), look.pop("font_size", None)):
        Canvas(
            **{name: value for name, value in look.items() if name != "speed"}
        )  # before training
        drawn: tuple[object, ...]
        if "model" in options:
            drawn = _saved(source, options.pop("model"), training, data)
        elif picture == "data" or "weights" in options:
            dataset = read_dataset(source, **data)
            terminal.tell_reading(dataset, as_json=False)
            drawn = (dataset,) if picture == "data" else (options.pop("weights"), dataset)
            options |= training  # only --ties can be left here
        else:
            needed = (
                {"algorithm": "adaline"} if picture == "cost" else {"trace": picture != "boundary"}
            )
            drawn = _, dataset = _trained(source, needed | training, data)
        if "test" in options:
            options["test"] = read_test(dataset.encoding, options["test"], test_labels, data)
        draw: Callable[..., object] = (
            figures.animate if animated else getattr(figures, f"plot_{picture}")
        )
        with warnings.catch_warnings(record=True) as caught:
            draw(*drawn, path=out, **options, **look)
    for message in dict.fromkeys(str(warning.message) for warning in caught):
        terminal.warn(message)
    terminal.warn(f"Wrote {out}.")


def _check_options(
    picture: str,
    animated: bool,
    options: dict[str, Any],
    look: dict[str, Any],
    training: dict[str, Any],
) -> None:
    if animated and picture != "steps":
        raise InputError(
            f"A .gif can only show the steps. Write the {picture} picture to .png, .svg or .pdf."
        )
    if "speed" in look and not animated:
        raise InputError("--speed only works when --out is a .gif file.")
    if "model" in options and picture not in ("boundary", "data"):
        raise InputError(
            "A saved model does not hold its updates. Leave out --model to train again."
        )
    for name in options:
        if picture not in _SUITS[name]:
            advice = " To train from these weights, give them as --start." * (name == "weights")
            flag = "--line" if name == "lines" else f"--{name}"
            raise InputError(f"{flag} needs --picture {listed(_SUITS[name], last='or')}.{advice}")
    if {"model", "weights"} <= options.keys():
        raise InputError("Give --model or --weights. To draw both, give the weights as --line.")
    if (picture == "data" and training) or ("weights" in options and training.keys() - {"ties"}):
        reason = "--picture data" if picture == "data" else "--weights"
        raise InputError(f"Nothing is trained with {reason}, so leave out the training options.")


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
