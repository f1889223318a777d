"""pla play"""

from typing import Any

import click

from plakit.cli import terminal
from plakit.cli.data_options import data_options, input_files
from plakit.cli.help_sections import SectionedCommand
from plakit.cli.outputs import HTML_OUTPUT, check_outputs


@click.command("play", cls=SectionedCommand)
@click.argument("source", metavar="[DATA]", required=False)
@click.option(
    "--out",
    type=HTML_OUTPUT,
    default="pla-play.html",
    show_default=True,
    help="The .html file to write.",
)
@data_options
def command(source: str | None, out: str, data: dict[str, Any]) -> None:
    """Write a web page on which you place the points yourself.

    The page starts from the 18 points of `pla demo`, or from DATA, which needs two features and
    two classes. It shows the data's own numbers, so it does not take --scale, --poly or --x0.

    \b
    Examples:
      pla play
      pla play points.csv --out lesson.html
      pla play iris.csv --features 1,3 --classes setosa,versicolor
    """
    from plakit.data import read_dataset
    from plakit.visual.play import play

    check_outputs([out], input_files(source))
    if source is None:
        page = play(**data)
    else:
        dataset = read_dataset(source, **data)
        terminal.tell_reading(dataset, as_json=False)
        page = play(dataset)
    page.save(out)
    terminal.say(f"Wrote {out}. Open it in a browser, and click to add points.")
