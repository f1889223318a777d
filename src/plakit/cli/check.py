"""`pla check`: is the data separable?"""

import math
from typing import TYPE_CHECKING, Any

import click

from plakit.cli import terminal
from plakit.cli.cluster import check_cluster, cluster_options
from plakit.cli.data_options import data_options, input_files
from plakit.cli.help_sections import SectionedCommand
from plakit.cli.outputs import (
    HTML_OUTPUT,
    JSON_OUTPUT,
    check_outputs,
    json_option,
)
from plakit.support import progress

if TYPE_CHECKING:
    import numpy as np

    from plakit.workflows.verdict import Verdict


@click.command("check", cls=SectionedCommand)
@click.argument("path", metavar="DATA")
@click.option(
    "--certificate", type=JSON_OUTPUT, help="Save the proof to this .json file, for `pla verify`."
)
@click.option(
    "--report",
    "report_file",
    type=HTML_OUTPUT,
    help="Write a report with pictures to this .html file.",
)
@click.option(
    "--coefficients",
    is_flag=True,
    help="List which coefficients of a logistic regression are finite, and which are not.",
)
@click.option(
    "--fewest-columns",
    is_flag=True,
    help="Find a small set of columns that is enough to separate the classes.",
)
@click.option(
    "--blame", is_flag=True, help="Find the fewest rows to remove so that the rest are separable."
)
@click.option(
    "--effort",
    type=click.FloatRange(min=0, max=1e6, min_open=True),
    metavar="K",
    help="With --blame: search and prove K times as long.  [default: 1]",
)
@click.option(
    "--seed", type=click.IntRange(min=0), metavar="N", help="With --blame: the seed of the search."
)
@click.option(
    "--work-limit",
    type=click.FloatRange(min=0, min_open=True),
    metavar="N",
    help="Answer 'undecided' after about N multiplications.  [default: 1e12]",
)
@json_option
@cluster_options
@data_options
def command(
    path: str,
    certificate: str | None,
    report_file: str | None,
    coefficients: bool,
    fewest_columns: bool,
    blame: bool,
    effort: float | None,
    seed: int | None,
    work_limit: float | None,
    as_json: bool,
    cluster: dict[str, Any],
    data: dict[str, Any],
) -> None:
    """Prove whether the data is linearly separable.

    The data is separable if a line has all rows of one class on one side, and all other rows on
    the other side. With more than two features, the line is a plane or a hyperplane.

    The exit status is 0 if separable, 1 if not, and 3 if undecided. With more than two classes,
    the status is about each class against the rest. The check also says whether one weight
    vector for each class gets every row right.

    \b
    Examples:
      pla check data.csv
      pla check data.csv --blame
      pla check data.csv --coefficients
      pla check data.csv --certificate proof.json
      pla check parts/ --cluster tcp://scheduler:8786
    """
    from plakit.data.reading import plan_reading
    from plakit.separability.work import WORK_LIMIT
    from plakit.support.display import as_text
    from plakit.text.proofs import unused_scale, verdict_blocks
    from plakit.workflows.checking import check_dataset
    from plakit.workflows.clusters import read_on_cluster

    if not blame and (effort or seed is not None):
        raise click.UsageError("--effort and --seed only work with --blame. Add --blame.")
    if any(math.isnan(number or 0) for number in (effort, work_limit)):
        raise click.UsageError("--effort and --work-limit take positive numbers.")
    check_outputs([certificate, report_file], input_files(path))
    check_cluster(cluster, {"--blame": blame, "--report": report_file})
    plan = plan_reading(path, **{"missing": "error"} | data)
    until_done = click.get_current_context().with_resource
    dataset = until_done(read_on_cluster(plan, **cluster)) if cluster else plan.read()
    verdict = check_dataset(dataset, work_limit or WORK_LIMIT)
    for each in verdict.values():
        if blame and each.separable is False:
            each.blame(effort or 1, seed or 0)
    if fewest_columns:
        verdict.fewest_columns()
    with progress.task("Working out the details"):
        # Finding the coefficients here puts their proofs in the certificate.
        has_text = coefficients or not as_json
        blocks = verdict_blocks(verdict, coefficients, fewest_columns) if has_text else []

    # Files come first, so that a closed standard output cannot lose them.
    notes = _write(verdict, certificate, report_file)
    if not as_json:
        terminal.say(as_text(blocks))
    else:
        with progress.task("Working out the details"):
            result = _fields(verdict)
        terminal.tell_reading(verdict.dataset, as_json)
        terminal.say_json(result, verdict.dataset)
        notes += unused_scale(verdict.dataset)
    for note in notes:
        terminal.warn(note)
    status = {True: 0, False: terminal.NEGATIVE, None: terminal.UNDECIDED}[verdict.separable]
    click.get_current_context().exit(status)


def _write(verdict: "Verdict", certificate: str | None, report_file: str | None) -> list[str]:
    """Returns a note on each file."""
    notes = []
    if certificate and all(each.separable is None for each in verdict.values()):
        notes += [f"Nothing was proved, so {certificate} was not written."]
    elif certificate:
        verdict.save(certificate)
        notes += [f"Wrote {certificate}."]
    if report_file:
        from plakit.visual.report import write_check_report

        write_check_report(report_file, verdict)
        notes += [f"Wrote {report_file}."]
    return notes


def _fields(verdict: "Verdict") -> dict[str, object]:
    dataset, each = verdict.dataset, list(map(_class_fields, verdict.values()))
    fields = {"rows": dataset.n_rows, "features": dataset.n_features, "classes": dataset.classes}
    if len(each) == 1:
        return fields | each[0]
    shared = {"separable": verdict.separable, "radius": each[0]["radius"], "verdicts": each}
    shared |= {"jointly_separable": verdict.jointly_separable, "finite_fit": verdict.finite_fit}
    return fields | dict.fromkeys(each[0]) | shared


def _class_fields(verdict: "Verdict") -> dict[str, object]:
    dataset, blame = verdict.dataset, verdict.blamed

    def finite(value: float | None) -> float | None:
        return None if value == math.inf else value

    def lines(rows: "np.ndarray | None") -> list[int] | None:
        return None if rows is None else dataset.lines_of(rows).tolist()

    def files(rows: "np.ndarray | None") -> list[str] | None:
        """The file of each of those lines, if there are several."""
        return None if rows is None else dataset.files_of(rows)

    witness = verdict.witness.rows if verdict.witness else None
    found = verdict.float_separator()
    boundary = found and dataset.encoding.boundary(*found)
    names, columns = dataset.feature_names, verdict.columns
    return {
        "positive": dataset.classes[verdict.code],
        "separable": verdict.separable,
        "kind": verdict.kind,
        **_regression_fields(verdict),
        "columns": None if columns is None else [names[j] for j in columns],
        "separating_columns": [names[cut.column] for cut in verdict.cuts],
        "intercept": boundary and float(boundary[0]),
        "coef": boundary and boundary[1].tolist(),
        "widest_line": _widest_line(verdict),
        "radius": finite(verdict.radius),
        "margin": verdict.margin,
        "margin_at_most": verdict.widest and finite(verdict.widest.ceiling),
        "mistake_bound": finite(verdict.mistake_bound),
        "support_lines": lines(verdict.support),
        "support_files": files(verdict.support),
        "witness_lines": lines(witness),
        "witness_files": files(witness),
        "blame": blame
        and {
            "lines": lines(blame.rows),
            "files": files(blame.rows),
            "rest_separable": blame.rest.separable,
            "lower_bound": blame.lower_bound,
            "optimal": blame.optimal,
        },
    }


def _regression_fields(verdict: "Verdict") -> dict[str, object]:
    limits, fewest = verdict.brief_coefficients, verdict.chosen_columns
    told = ("columns", "irreducible", "optimal")
    return {
        "finite_fit": verdict.finite_fit,
        "coefficients": limits,
        "reference_levels": limits and limits.reference_levels,
        "fewest_columns": None if fewest is None else {key: getattr(fewest, key) for key in told},
    }


def _widest_line(verdict: "Verdict") -> dict[str, object] | None:
    from plakit.text.verdicts import WIDEST_LINE_COLUMNS

    if verdict.dataset.n_features > WIDEST_LINE_COLUMNS or not (line := verdict.widest_line):
        return None
    intercept, coef, _ = verdict.dataset.encoding.boundary(line.intercept, line.coef)
    return {"intercept": float(intercept), "coef": coef.tolist(), "distance": line.distance}
