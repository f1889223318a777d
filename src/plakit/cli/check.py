"""`pla check`: is the data separable?"""

import math
from typing import TYPE_CHECKING, Any

import click

from plakit.cli import terminal
from plakit.cli.cluster import check_cluster, cluster_options, read_on_cluster
from plakit.cli.data_options import data_options, input_files
from plakit.cli.outputs import (
    HTML_OUTPUT,
    JSON_OUTPUT,
    check_outputs,
    json_option,
)
from plakit.support import progress

if TYPE_CHECKING:
    from plakit.data import Dataset
    from plakit.learn.blame import Blame
    from plakit.separability import Decision, Verdicts
    from plakit.separability.certificate import Digest


@click.command("check")
@click.argument("path", metavar="DATA")
@click.option("--certificate", type=JSON_OUTPUT, help="Write the proof, for `pla verify` to check.")
@click.option(
    "--report", "report_file", type=HTML_OUTPUT, help="Write an HTML page about the verdict."
)
@click.option(
    "--blame", is_flag=True, help="List the fewest rows found whose removal leaves separable data."
)
@click.option(
    "--effort",
    type=click.FloatRange(min=0, max=1e6, min_open=True),
    help="With --blame: search this many times as long.  [default: 1]",
)
@click.option("--seed", type=click.IntRange(min=0), help="With --blame: vary the search.")
@click.option(
    "--work-limit",
    type=click.FloatRange(min=0, min_open=True),
    metavar="N",
    help="Multiply-adds to spend before answering 'undecided'.  [default: 1e12]",
)
@json_option
@cluster_options
@data_options
def command(
    path: str,
    certificate: str | None,
    report_file: str | None,
    blame: bool,
    effort: float | None,
    seed: int | None,
    work_limit: float | None,
    as_json: bool,
    cluster: dict[str, Any],
    data: dict[str, Any],
) -> None:
    """Prove that a hyperplane splits the classes, or that none does.

    With more than two classes, each is checked against the rest. The exit status is 0 if
    separable, 1 if not, and 3 if undecided.

    \b
    Examples:
      pla check data.csv
      pla check data.csv --blame
      pla check data.csv --certificate proof.json
      pla check parts/ --cluster tcp://scheduler:8786
    """
    from plakit.separability import WORK_LIMIT

    if not blame and (effort or seed is not None):
        raise click.UsageError("--effort and --seed steer the search of --blame. Add --blame.")
    if any(math.isnan(number or 0) for number in (effort, work_limit)):
        raise click.UsageError("--effort and --work-limit take positive numbers.")
    check_outputs([certificate, report_file], input_files(path))
    check_cluster(cluster, {"--blame": blame, "--report": report_file})
    dataset, verdicts, digest = _checked(path, data, cluster, work_limit or WORK_LIMIT)
    if "scale" in data and not dataset.encoding.features.scale:
        terminal.warn(f"--scale {data.pop('scale')} cannot change the verdict, and was left out.")
    blames = _blames(dataset, verdicts, effort or 1.0, seed or 0) if blame else {}

    with progress.task("Working out the details"):
        report = (_fields if as_json else _text)(dataset, verdicts, blames)
    if isinstance(report, str):
        terminal.say(report)
    else:
        terminal.tell_reading(dataset, as_json)
        terminal.say_json(report)
    if certificate:
        _write(certificate, dataset, data, verdicts, blames, digest)
    if report_file:
        from plakit.visual.report import write_check_report

        write_check_report(report_file, dataset, verdicts, blames)
        terminal.warn(f"Wrote {report_file}.")
    status = {True: 0, False: terminal.NEGATIVE, None: terminal.UNDECIDED}[verdicts.separable]
    click.get_current_context().exit(status)


def _checked(
    path: str, data: dict[str, Any], cluster: dict[str, Any], work_limit: float
) -> tuple["Dataset", "Verdicts", "Digest"]:
    from plakit.data.reading import plan_reading, read_dataset
    from plakit.separability import verifier
    from plakit.separability.datasets import check_dataset

    if not cluster:
        return *check_dataset(read_dataset(path, **data), work_limit), verifier.digest
    dataset = read_on_cluster(plan_reading(path, **data), cluster)

    from plakit.distributed.cluster_source import decide_class, digest

    return *check_dataset(dataset, work_limit, decide_class), digest


def _blames(
    dataset: "Dataset", verdicts: "Verdicts", effort: float, seed: int
) -> dict[int, "Blame"]:
    from plakit.core.labels import signs_for
    from plakit.learn.blame import find_blame

    return {
        code: find_blame(
            dataset.X, signs_for(dataset.codes, code), dataset.x0, effort=effort, seed=seed
        )
        for code, verdict in verdicts.items()
        if verdict.separable is False
    }


def _write(
    path: str,
    dataset: "Dataset",
    options: dict[str, Any],
    verdicts: "Verdicts",
    blames: dict[int, "Blame"],
    digest: "Digest",
) -> None:
    from plakit.separability.certificate import claim, write_certificate

    decided = [code for code, verdict in verdicts.items() if verdict.separable is not None]
    if not decided:
        terminal.warn(f"Nothing was proved, so {path} was not written.")
        return
    with progress.task("Writing the certificate"):
        claims = [claim(verdicts[code], code, blames.get(code)) for code in decided]
        write_certificate(path, dataset, options, claims, digest)
    terminal.warn(f"Wrote {path}.")


def _text(dataset: "Dataset", verdicts: "Verdicts", blames: dict[int, "Blame"]) -> str:
    from plakit.text.verdicts import explain, explain_blame

    lines = [*dataset.describe()]
    for code, verdict in verdicts.items():
        heading = [f'"{dataset.classes[code]}" against the rest'] * (len(verdicts) > 1)
        lines += ["", *heading, *explain(verdict, dataset, code)]
        lines += ["", *explain_blame(blames[code], dataset)] if code in blames else []
    if verdicts.separable is None:
        lines += ["", "Raise --work-limit, or check fewer columns."]
    elif not verdicts.separable:
        lines += [""] if blames else ["", "Add --blame to list the rows that are in the way."]
        lines += ["For a curved boundary, try --poly DEGREE or `pla train --algorithm kernel`."]
    return "\n".join(lines)


def _fields(dataset: "Dataset", verdicts: "Verdicts", blames: dict[int, "Blame"]) -> dict[str, Any]:
    rows, features = dataset.n_rows, dataset.n_features
    fields = {"rows": rows, "features": features, "classes": list(dataset.classes)}
    each = [_verdict_fields(dataset, verdicts[code], code, blames.get(code)) for code in verdicts]
    if len(each) == 1:
        return fields | each[0]
    shared = {"separable": verdicts.separable, "radius": each[0]["radius"], "verdicts": each}
    return fields | dict.fromkeys(each[0]) | shared


def _verdict_fields(
    dataset: "Dataset", verdict: "Decision", code: int, blame: "Blame | None"
) -> dict[str, Any]:
    def finite(value: float | None) -> float | None:
        return None if value == math.inf else value

    def lines(rows: Any) -> list[int] | None:
        return None if rows is None else dataset.lines_of(rows).tolist()

    def files(rows: Any) -> list[str] | None:
        """The file of each of those lines, if there are several."""
        return None if rows is None else dataset.files_of(rows)

    witness = verdict.witness and verdict.witness.rows
    found = verdict.float_separator()
    boundary = found and dataset.encoding.boundary(*found)
    names, columns = dataset.feature_names, verdict.columns
    return {
        "positive": dataset.classes[code],
        "separable": verdict.separable,
        "kind": verdict.kind,
        "columns": None if columns is None else [names[j] for j in columns],
        "separating_columns": [names[cut.column] for cut in verdict.cuts],
        "intercept": boundary and float(boundary[0]),
        "coef": boundary and boundary[1].tolist(),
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
