"""pla export"""

import click

from plakit.cli import terminal
from plakit.cli.outputs import OUTPUT, check_outputs


@click.command("export")
@click.argument("model_file", metavar="MODEL")
@click.option("--out", type=OUTPUT, required=True, help="The file to write: .onnx or .sql.")
@click.option("--table", metavar="NAME", help="The table that the SQL reads.  [default: data]")
@click.option(
    "--keep", multiple=True, metavar="COLUMNS", help="Columns that the SQL copies, such as an id."
)
def command(model_file: str, out: str, table: str | None, keep: tuple[str, ...]) -> None:
    """Convert a saved linear model to ONNX or SQL.

    MODEL is a file from `pla train --model`. The ONNX graph or SQLite query takes the original
    columns, and gives the same predictions and scores as `pla predict`.

    \b
    Examples:
      pla export model.json --out model.onnx
      pla export model.json --out model.sql --table customers --keep id
    """
    from plakit.model import load_model

    check_outputs([out], [model_file])
    load_model(model_file).export(out, table=table, keep=keep)
    terminal.warn(f"Wrote {out}.")
