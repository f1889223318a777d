"""pla predict"""

import io
import sys
from typing import TYPE_CHECKING, Any

import click

from plakit.cli import terminal
from plakit.cli.data_options import input_files, prediction_options
from plakit.cli.help_sections import SectionedCommand
from plakit.cli.outputs import (
    CSV_OUTPUT,
    check_outputs,
    json_option,
)
from plakit.text.phrases import counted

if TYPE_CHECKING:
    from plakit.workflows.predicting import Predictions


class _Terminal(io.StringIO):
    """Standard output, with control characters escaped so that a label cannot send commands."""

    def write(self, text: str) -> int:
        return sys.stdout.write(terminal.inert(text))


@click.command("predict", cls=SectionedCommand)
@click.argument("model_file", metavar="MODEL")
@click.argument("source", metavar="DATA")
@click.option("--out", type=CSV_OUTPUT, help="Write the predictions to this .csv file.")
@click.option(
    "--keep", multiple=True, metavar="COLUMNS", help="Copy these columns of DATA, such as an id."
)
@click.option("--scores", is_flag=True, help="Add a column with each row's score.")
@click.option(
    "--probabilities", is_flag=True, help="Add each class's probability (models of auto)."
)
@click.option("--lines", is_flag=True, help="Add a column with each row's file line in DATA.")
@json_option
@prediction_options
def command(
    model_file: str,
    source: str,
    out: str | None,
    as_json: bool,
    data: dict[str, Any],
    **columns: Any,
) -> None:
    """Predict the labels of new rows with a saved model.

    MODEL is a file from `pla train --model`. DATA needs the columns that the model was trained on,
    in their original units. The output is CSV, with one prediction for each row. If DATA has
    labels too, the command counts the wrong predictions.

    \b
    Examples:
      pla predict model.json new.csv
      pla predict model.json test.csv --out predictions.csv --keep id --probabilities
    """
    from plakit.export.csv_files import write_predictions
    from plakit.text.evaluations import describe, shortcoming
    from plakit.workflows.predicting import predict

    check_outputs([out], [model_file, *input_files(source)])
    predictions = predict(model_file, source, **columns, **data)
    if out:
        predictions.to_csv(out)
    elif not as_json:
        if not sys.stdout.isatty():
            sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
        write_predictions(_Terminal(), predictions)

    dataset, result = predictions.dataset, predictions.evaluation
    rows, tell = dataset.n_rows, terminal.say if out and not as_json else terminal.warn
    if as_json:
        terminal.tell_reading(dataset, as_json)
        terminal.say_json(fields(predictions, with_rows=not out), dataset)
    else:
        tell("\n".join(dataset.describe()))
        if out:
            tell(f"Wrote {counted(rows, 'prediction')} to {out}.")
        skipped = int(dataset.lines[-1] - dataset.lines[0]) + 1 - rows
        if (
            skipped
            and dataset.kept is None
            and dataset.table.file_of is None
            and not columns["lines"]
        ):
            tell(
                f"Skipped {counted(skipped, 'file line')} with no data. Add --lines to see the "
                "file line of each prediction."
            )
        if result:
            tell(
                "\n".join(describe(result, "Compared with the file's labels: ", noun="prediction"))
            )
    if advice := shortcoming(predictions.model, dataset, test=result):
        tell(advice)


def fields(predictions: "Predictions", with_rows: bool) -> dict[str, object]:
    """For --json."""
    dataset, result = predictions.dataset, predictions.evaluation
    found: dict[str, object] = {"rows": dataset.n_rows, "classes": dataset.classes}
    for name in ("errors", "error_rate", "baseline_errors"):
        found[name] = result and getattr(result, name)
    found |= result.to_json() if result else {}
    if with_rows:
        found["predictions"] = predictions.labels
        found |= {"kept": predictions.kept_columns} if predictions.kept_columns else {}
        for name in ("scores", "probabilities", "lines"):
            if (values := getattr(predictions, name)) is not None:
                found[name] = predictions.for_each_row(values)
    return found
