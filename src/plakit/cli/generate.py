"""`pla generate`: write a made-up problem as CSV."""

import sys
from collections.abc import Callable
from typing import Any, TextIO

import click

from plakit.cli import terminal
from plakit.cli.data_options import option_group
from plakit.cli.outputs import CSV_OUTPUT, check_outputs
from plakit.support import progress
from plakit.support.files import replacing_text
from plakit.text.phrases import counted

KIND = click.Choice(["linear", "line", "semicircles", "xor"])

_BLOCK_ENTRIES = 100_000


def problem_options(features: str = "--features", margin: str = "--margin") -> Callable[..., Any]:
    """Options that reach the command as one dict, `problem`, for `generate(kind, **problem)`.

    A command that has other uses for the two flags gives them other names.
    """
    count = click.IntRange(min=1)

    def number(flag: str, text: str, kind: click.ParamType = click.FLOAT) -> click.Option:
        return click.Option([flag], type=kind, metavar="N", help=text)

    return option_group(
        "problem",
        rows=number("--rows", "The number of points.  [default: 100]", count),
        features=number(
            features, "For linear and xor: the number of features.  [default: 2]", count
        ),
        margin=number(margin, "For linear and xor: keep the points this far from the boundary."),
        noise=number("--noise", "The share of labels to make wrong, from 0 to 1."),
        radius=number("--radius", "For semicircles: the inner radius.  [default: 10]"),
        thickness=number("--thickness", "For semicircles: the width of a ring.  [default: 5]"),
        separation=number(
            "--separation",
            "For semicircles: the gap between them. Below 0, no line splits them.  [default: 5]",
        ),
    )


@click.command("generate")
@click.argument("kind", type=KIND, metavar="KIND")
@click.option("--out", type=CSV_OUTPUT, help="The CSV file to write.  [default: standard output]")
@problem_options()
@click.option(
    "--seed",
    type=click.IntRange(min=0),
    default=0,
    metavar="N",
    help="The seed of the points.  [default: 0]",
)
def command(kind: str, out: str | None, problem: dict[str, Any], seed: int) -> None:
    """Write made-up data for practice and tests.

    KIND is one of these:

    \b
    linear       random points on both sides of a random hyperplane
    line         random points in a square, split by a line through two random points
    semicircles  two half rings
    xor          four quadrants, which no line splits

    \b
    Examples:
      pla generate linear --rows 1000 --features 5 --margin 0.1 --out easy.csv
      pla generate linear --noise 0.1 --out noisy.csv
      pla generate semicircles --separation -5 --out rings.csv
    """
    from plakit.data.generators import generate
    from plakit.text.equations import MOST_TERMS, equation

    check_outputs([out], [])
    # Drawing and writing in blocks keeps a file of any size within a little memory.
    left = rows = problem.pop("rows", 100)
    block = max(1000, _BLOCK_ENTRIES // problem.get("features", 2))
    sample = generate(kind, min(rows, block), seed=seed, **problem)
    names = [f"x{j + 1}" for j in range(sample.X.shape[1])]

    def write(stream: TextIO) -> None:
        nonlocal left
        stream.write(",".join([*names, "label"]) + "\n")
        with progress.task("Writing", rows) as advance:
            while left:
                X, y = sample.fresh(min(left, block), noisy=True) if left < rows else sample.points
                stream.writelines(
                    f"{','.join(map(repr, row))},{label}\n"
                    for row, label in zip(X.tolist(), y.tolist(), strict=True)
                )
                left -= len(y)
                advance(len(y))

    if not out:
        write(sys.stdout)
        return
    with replacing_text(out) as stream:
        write(stream)
    terminal.say(f"Wrote {counted(rows, 'row')} of {counted(len(names), 'feature')} to {out}.")
    if sample.target and len(names) <= MOST_TERMS:
        intercept, coef = sample.target
        score = equation(intercept, [term for term in zip(coef, names, strict=True) if term[0]])
        terminal.say(f"True boundary: {score} = 0")
