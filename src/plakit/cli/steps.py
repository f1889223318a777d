"""pla steps"""

from typing import TYPE_CHECKING, Any

import click

from plakit.cli import terminal
from plakit.cli.data_options import data_options, input_files
from plakit.cli.help_sections import SectionedCommand
from plakit.cli.outputs import OUTPUT, check_outputs, json_option
from plakit.cli.training_options import training_options

if TYPE_CHECKING:
    from plakit.workflows.step_tables import StepTable


@click.command("steps", cls=SectionedCommand)
@click.argument("source", metavar="DATA")
@click.option("--every-visit", is_flag=True, help="Also show the visits that make no update.")
@click.option("--dual", is_flag=True, help="Use the dual form: the Gram matrix and alphas.")
@click.option(
    "--float", "floats", is_flag=True, help="Calculate in floating point, like pla train."
)
@click.option("--out", type=OUTPUT, help="Write the table as .csv, .md (Markdown) or .tex (LaTeX).")
@json_option
@training_options
@data_options
def command(
    source: str,
    every_visit: bool,
    dual: bool,
    floats: bool,
    out: str | None,
    as_json: bool,
    training: dict[str, Any],
    data: dict[str, Any],
) -> None:
    """Show each update of a small run, as in a hand calculation.

    The table shows the starting weights. Then, for each update, it shows x, y, the score, the
    prediction and the new weights, in exact decimals. The default algorithm is pla. A table can
    have up to 5,000 rows.

    \b
    Examples:
      pla steps and.csv --eta 0.1 --ties positive
      pla steps and.csv --x0 -1 --start 0.2,0.3,-0.1 --eta 0.1 --every-visit
      pla steps points.csv --dual --out homework.tex
    """
    from plakit.export.table_files import table_format
    from plakit.text.step_prose import conclusion
    from plakit.workflows.step_tables import steps

    check_outputs([out], input_files(source))
    if out:
        table_format(out)
    table = steps(source, every_visit=every_visit, dual=dual, float=floats, **training, **data)
    settings, dataset = table.exercise.settings, table.exercise.dataset
    terminal.tell_reading(dataset, as_json)
    if as_json:
        terminal.say_json(_fields(table), dataset)
    else:
        terminal.say("\n".join(conclusion(table)) if out else str(table))
    if out:
        table.save(out)
        terminal.warn(f"Wrote {out}.")
    # A run that ends at the user's own budget has shown what was asked for.
    ended_as_asked = settings.has_own_budget and not any(run.cycle for run in table.runs)
    diverged = any(run.stop_reason == "diverged" for run in table.runs)
    if diverged or (settings.must_converge and not (table.converged or ended_as_asked)):
        raise click.exceptions.Exit(terminal.NEGATIVE)


def _fields(table: "StepTable") -> dict[str, object]:
    """Decimals are strings, since a JSON number would be read as a float."""
    from plakit.text.step_columns import flattened, in_full

    def spelt(value: object) -> object:
        if isinstance(value, list):
            return [*map(spelt, value)]
        return value if isinstance(value, int | None) else in_full(value)

    flat, cycles = flattened(table.columns), [r.cycle and r.cycle._asdict() for r in table.runs]
    rows = zip(*flat.values(), strict=True)
    return {
        "classes": table.exercise.dataset.classes,
        "exact": table.is_exact,
        "converged": table.converged,
        "cycle": cycles[0] if len(cycles) == 1 else cycles,
        "updates": table.updates,
        "passes": table.passes,
        "weights": spelt(table.weights),
        **({"alpha": spelt(table.alpha), "gram": spelt(table.gram)} if table.is_dual else {}),
        "steps": [dict(zip(flat, map(spelt, row), strict=True)) for row in rows],
    }
