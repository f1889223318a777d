"""`pla check`: is the data separable?"""

import math
from typing import TYPE_CHECKING, Any

import click

from plakit.cli import terminal
from plakit.cli.data_options import data_options, input_files
from plakit.cli.outputs import OUTPUT, check_outputs, json_option

if TYPE_CHECKING:
    from plakit.data import Dataset
    from plakit.separability import Verdict


@click.command("check")
@click.argument("path", metavar="DATA")
@click.option("--certificate", type=OUTPUT, help="Write the proof, for `pla verify` to check.")
@click.option(
    "--work-limit",
    type=click.FloatRange(min=0, min_open=True),
    metavar="N",
    help="Multiply-adds to spend before answering 'undecided'.  [default: 1e12]",
)
@json_option
@data_options
def command(
    path: str,
    certificate: str | None,
    work_limit: float | None,
    as_json: bool,
    data: dict[str, Any],
) -> None:
    """Prove that a hyperplane splits the classes, or that none does.

    With more than two classes, each is checked against the rest. The exit status is 0 if
    separable, 1 if not, and 3 if undecided.

    \b
    Examples:
      pla check data.csv
      pla check data.csv --certificate proof.json
    """
    from plakit import progress
    from plakit.data import read_dataset
    from plakit.matrix import signs_for
    from plakit.separability import WORK_LIMIT, Verdicts, decide
    from plakit.separability.certificate import claim, write_certificate

    check_outputs([certificate], input_files(path))
    dataset = read_dataset(path, **data)
    count, limit = len(dataset.classes), work_limit or WORK_LIMIT
    positives = [1] if count == 2 else range(count)
    verdicts = Verdicts()
    with progress.task("Checking", len(positives)) as advance:
        for code in positives:
            signs = signs_for(dataset.codes, code)
            verdicts[code] = decide(dataset.X, signs, dataset.x0, work_limit=limit)
            advance(1)

    with progress.task("Working out the details"):
        report = _fields(dataset, verdicts) if as_json else _lines(dataset, verdicts)
    if isinstance(report, dict):
        terminal.say_json(report)
    else:
        terminal.say("\n".join(report))

    decided = {code: found for code, found in verdicts.items() if found.separable is not None}
    if certificate and decided:
        with progress.task("Writing the certificate"):
            claims = [claim(verdict, code) for code, verdict in decided.items()]
            write_certificate(certificate, dataset, data, claims)
        terminal.warn(f"Wrote {certificate}.")
    elif certificate:
        terminal.warn(f"Nothing was proved, so {certificate} was not written.")
    status = {True: 0, False: terminal.NEGATIVE, None: terminal.UNDECIDED}[verdicts.separable]
    click.get_current_context().exit(status)


def _lines(dataset: "Dataset", verdicts: Any) -> list[str]:
    from plakit.separability.narrative import explain

    lines = [*dataset.describe()]
    for code, verdict in verdicts.items():
        heading = [f'"{dataset.classes[code]}" against the rest'] * (len(verdicts) > 1)
        lines += ["", *heading, *explain(verdict, dataset, code)]
    if verdicts.separable is None:
        lines += ["", "Raise --work-limit, or check fewer columns."]
    elif not verdicts.separable:
        lines += [
            "",
            "`pla train` finds the hyperplane with the fewest errors it can. For a curved "
            "boundary, try --poly 2 or `pla train --algorithm kernel`.",
        ]
    return lines


def _fields(dataset: "Dataset", verdicts: Any) -> dict[str, Any]:
    rows, features = dataset.X.shape
    fields = {"rows": rows, "features": features, "classes": list(dataset.classes)}
    each = [_verdict_fields(dataset, verdict, code) for code, verdict in verdicts.items()]
    if len(each) == 1:
        return fields | each[0]
    shared = {"separable": verdicts.separable, "radius": each[0]["radius"], "verdicts": each}
    return fields | dict.fromkeys(each[0]) | shared


def _verdict_fields(dataset: "Dataset", verdict: "Verdict", code: int) -> dict[str, Any]:
    def finite(value: float | None) -> float | None:
        return None if value == math.inf else value

    def lines(rows: Any) -> list[int] | None:
        return None if rows is None else [int(dataset.lines[row]) for row in rows]

    names, columns = dataset.feature_names, verdict.columns
    return {
        "positive": dataset.classes[code],
        "separable": verdict.separable,
        "kind": verdict.kind,
        "columns": None if columns is None else [names[j] for j in columns],
        "separating_columns": [names[cut.column] for cut in verdict.cuts],
        "radius": finite(verdict.radius),
        "margin": verdict.margin,
        "margin_at_most": verdict.widest and finite(verdict.widest.ceiling),
        "mistake_bound": finite(verdict.mistake_bound),
        "support_lines": lines(verdict.support),
        "witness_lines": lines(verdict.witness and verdict.witness.rows),
    }
