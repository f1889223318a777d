"""pla predict"""

import io
import sys
from typing import Any

import click

from plakit.cli import terminal
from plakit.cli.data_options import format_options, input_files
from plakit.cli.outputs import (
    CSV_OUTPUT,
    check_outputs,
    json_option,
)
from plakit.support.files import replacing_text
from plakit.text.phrases import counted, share


class _Terminal(io.StringIO):
    """Standard output, as a stream on which labels cannot act."""

    def write(self, text: str) -> int:
        return sys.stdout.write(terminal.inert(text))


@click.command("predict")
@click.argument("model_file", metavar="MODEL")
@click.argument("source", metavar="DATA")
@click.option("--out", type=CSV_OUTPUT, help="Write the predictions here, not to standard output.")
@click.option("--scores", "with_scores", is_flag=True, help="Add each row's score.")
@click.option("--lines", "with_lines", is_flag=True, help="Add each row's line in DATA.")
@json_option
@format_options
def command(
    model_file: str,
    source: str,
    out: str | None,
    with_scores: bool,
    with_lines: bool,
    as_json: bool,
    data: dict[str, Any],
) -> None:
    """Label the rows of a file with a saved model.

    The output is CSV, with a row for each input row. If DATA has labels, they are compared with
    the predictions. The model repeats the encoding and scaling of its training file.

    \b
    Examples:
      pla predict model.json new.csv
      pla predict model.json test.csv --out predictions.csv --scores
    """
    from plakit.core.ties import predicted_codes
    from plakit.export.csv_files import write_predictions
    from plakit.model import Evaluation, load_model

    check_outputs([out], [model_file, *input_files(source)])
    model = load_model(model_file)
    dataset = model.encoding.read(source, **data)
    if with_scores:
        scores = model.fit.classifier.scores(dataset.X)
        codes = predicted_codes(scores, model.settings.ties)
    else:
        scores, codes = None, model.codes_of(dataset.X)
    table = dataset, codes, scores, with_lines
    if out:
        with replacing_text(out) as stream:
            write_predictions(stream, *table)
    elif not as_json:
        if not sys.stdout.isatty():
            sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
        write_predictions(_Terminal(), *table)

    rows = len(codes)
    scored = dataset.can_be_scored and dataset.labelled.any()
    result = Evaluation.of(codes, dataset) if scored else None
    if as_json:
        fields: dict[str, Any] = {"rows": rows, "errors": None, "error_rate": None}
        if result:
            fields |= {"errors": result.errors, "error_rate": result.error_rate}
        if not out:
            labels = (dataset.classes[code] for code in codes.tolist())
            kept = [True] * rows if dataset.kept is None else dataset.kept
            fields["predictions"] = [next(labels) if present else None for present in kept]
        terminal.tell_reading(dataset, as_json)
        terminal.say_json(fields)
        return
    tell = terminal.say if out else terminal.warn
    tell("\n".join(dataset.describe()))
    if out:
        tell(f"Wrote {counted(rows, 'prediction')} to {out}.")
    if dataset.kept is None and dataset.table.file_of is None:
        skipped = int(dataset.lines[-1] - dataset.lines[0]) + 1 - rows
        if skipped and not with_lines:
            tell(f"{counted(skipped, 'line')} among the rows held none. --lines shows which did.")
    if result:
        tell(f"Against the file's labels: {share(result.errors, result.rows, 'prediction')} wrong.")
