"""pla train"""

import os
from typing import TYPE_CHECKING, Any

import click

from plakit.cli import terminal
from plakit.cli.cluster import check_cluster, cluster_options, read_on_cluster
from plakit.cli.data_options import data_options, format_part, input_files
from plakit.cli.outputs import (
    CSV_OUTPUT,
    HTML_OUTPUT,
    JSON_OUTPUT,
    check_outputs,
    json_option,
)
from plakit.cli.training_options import given_settings, training_options
from plakit.learn.settings import Settings, parameter_names
from plakit.support.errors import InputError
from plakit.text.phrases import counted, listed, share

if TYPE_CHECKING:
    from plakit.data import Dataset
    from plakit.model import Model

_REMEDIES = {
    "max_iter": "Raise --max-passes",
    "max_updates": "Raise --max-updates",
    "patience": "Raise --patience",
    "stuck": "Leave out --repeat",
    "converged": "Try --multiclass joint",  # each run is right, and yet scores tie
}


@click.command("train")
@click.argument("source", metavar="DATA")
@click.option("--model", "model_file", type=JSON_OUTPUT, help="Save the model, as JSON.")
@click.option("--test", "test_file", metavar="FILE", help="Score the model on this labelled file.")
@click.option("--cv", type=click.IntRange(min=2), metavar="K", help="Cross-validate in K folds.")
@click.option("--trace", "trace_file", type=CSV_OUTPUT, help="Write every update, as CSV.")
@click.option("--report", "report_file", type=HTML_OUTPUT, help="Write an HTML page about the run.")
@click.option("--resume", metavar="MODEL", help="Go on from a saved model, with its settings.")
@json_option
@cluster_options
@training_options
@data_options
def command(
    source: str,
    model_file: str | None,
    test_file: str | None,
    cv: int | None,
    trace_file: str | None,
    report_file: str | None,
    resume: str | None,
    as_json: bool,
    cluster: dict[str, Any],
    training: dict[str, Any],
    data: dict[str, Any],
) -> None:
    """Learn a classifier from a labelled file.

    The default algorithm, auto, returns a separator if there is one. Otherwise it proves that
    there is none, and returns the fewest errors it can find.

    \b
    Examples:
      pla train data.csv --model model.json
      pla train hw1.dat --algorithm pla --trace updates.csv
      pla train train.dat --algorithm pocket --max-updates 50 --test test.dat
      pla train reviews.svm --algorithm averaged --cv 5
      pla train parts/ --cluster tcp://scheduler:8786
    """
    sources = [*input_files(source), *input_files(test_file)]
    check_outputs([model_file, trace_file, report_file], sources)
    check_outputs([trace_file, report_file], [resume])  # a model may be resumed in place
    training["trace"] = bool(trace_file or report_file)
    if resume and cv:
        raise InputError("--cv trains afresh in each fold, so it cannot go with --resume.")
    check_cluster(cluster, {"--cv": cv, "--trace": trace_file, "--report": report_file})
    settings, earlier = _resumed(resume, training, data) if resume else (_fresh(training), None)
    dataset = (
        _read_spread(source, data, earlier, settings, cluster)
        if cluster
        else _read(source, data, earlier)
    )
    test = read_labelled(dataset.encoding, test_file, data) if test_file else None
    terminal.tell_reading(dataset, as_json)
    if test is not None:
        terminal.tell_reading(test, as_json)

    scores: dict[str, Any] = {"test_error_rate": None}
    if cv:
        from plakit.workflows.evaluation import cross_validate

        scores |= cross_validate(dataset, settings, cv)
    model = _trained(dataset, settings, earlier, bool(cluster))
    if cluster:
        scores["partitions"] = len(dataset.shards.blocks)
    if test is not None:
        wrong, rows = model.count_wrong(test)
        scores |= {"test_rows": rows, "test_errors": wrong, "test_error_rate": wrong / rows}

    interrupted = model.fit.stop_reason == "interrupted"
    if as_json:
        terminal.say_json(fields(model, dataset) | scores)
    else:
        terminal.say(
            "\n".join(_summary(model, dataset, scores, from_zero=not (earlier or cluster)))
        )
    if model_file and interrupted and os.path.exists(model_file):
        terminal.warn(f"{model_file} was left as it was, since the search did not finish.")
    elif model_file:
        model.save(model_file)
        terminal.warn(f"Wrote {model_file}.")
    if interrupted:
        raise click.exceptions.Exit(terminal.INTERRUPTED)
    if trace_file:
        from plakit.export.csv_files import write_trace

        write_trace(trace_file, model, dataset)
        terminal.warn(f"Wrote {trace_file}.")
    if report_file:
        from plakit.visual.report import write_training_report

        write_training_report(report_file, model, dataset, test)
        terminal.warn(f"Wrote {report_file}.")
    if settings.algorithm == "pla" and not model.fit.converged:
        remedy = _REMEDIES[model.fit.stop_reason]
        terminal.warn(f"{remedy}, or leave out --algorithm to learn whether that can help.")
        raise click.exceptions.Exit(terminal.NEGATIVE)


def read_labelled(encoding: Any, path: str, data: dict[str, Any]) -> "Dataset":
    dataset = encoding.read(path, **format_part(data))
    if dataset.codes is None or not dataset.labelled.any():
        raise InputError(f"{path} has no labels. Use `pla predict` for unlabelled rows.")
    if not dataset.can_be_scored:
        raise InputError(
            f"{path} has the labels {listed(dataset.inferred['strange_labels'])}, but the model's "
            f"classes are {listed(dataset.classes)}. Write them the same way in both files."
        )
    return dataset


def _fresh(training: dict[str, Any]) -> Settings:
    algorithm, given = given_settings(training, "auto")
    return Settings.of(algorithm, **given)


def _resumed(path: str, training: dict[str, Any], data: dict[str, Any]) -> tuple[Settings, "Model"]:
    from plakit.model import load_model

    if fixed := data.keys() - format_part(data).keys():
        raise InputError(f"--{min(fixed)} is stored in {path}, so --resume cannot take it.")
    earlier = load_model(path)
    algorithm, given = given_settings(training, earlier.settings.algorithm)
    saved = earlier.settings.parameters()
    if given.get("order", "random") != "random":
        saved["patience"] = None
    same = algorithm == earlier.settings.algorithm
    kept = parameter_names(algorithm) if same else ("fit_intercept", "intercept_scaling")
    return Settings.of(algorithm, **({name: saved[name] for name in kept} | given)), earlier


def _read(source: str, data: dict[str, Any], earlier: "Model | None") -> "Dataset":
    from plakit.data import read_dataset

    if earlier is None:
        return read_dataset(source, **data)
    dataset = read_labelled(earlier.encoding, source, data)
    if (unknown := dataset.codes < 0).any():
        place = dataset.where(int(unknown.argmax()))
        raise InputError(
            f"{source}, {place}: the model has no class for this label, or it is blank."
        )
    return dataset


def _read_spread(
    source: str,
    data: dict[str, Any],
    earlier: "Model | None",
    settings: Settings,
    cluster: dict[str, Any],
) -> "Dataset":
    from plakit.data.planning import plan_like
    from plakit.data.reading import plan_reading
    from plakit.distributed.training import check_settings

    check_settings(settings.algorithm, settings.parameters())
    plan = (
        plan_like(earlier.encoding, source, format_part(data))
        if earlier
        else plan_reading(source, **data)
    )
    return read_on_cluster(plan, cluster, settings.n_jobs)


def _trained(
    dataset: "Dataset", settings: Settings, earlier: "Model | None", spread: bool
) -> "Model":
    from plakit.model import Model

    if not spread:
        return Model.trained_on(dataset, settings, earlier)
    from plakit.distributed.training import train

    return Model.trained_on(dataset, settings, earlier, train)


def fields(model: "Model", dataset: "Dataset") -> dict[str, Any]:
    """For --json. The intercept and coefficients apply to the file's own units."""
    fit = model.fit
    intercept: Any = None
    coef: Any = None
    if model.is_linear:
        planes = [model.encoding.boundary(*plane) for plane in zip(*model.plane, strict=True)]
        intercept, coef = [float(plane[0]) for plane in planes], [p[1].tolist() for p in planes]
        if len(planes) == 1:
            intercept, coef = intercept[0], coef[0]
    return {
        "rows": dataset.n_rows,
        "features": dataset.n_features,
        "classes": dataset.classes,
        "algorithm": model.settings.algorithm,
        "converged": fit.converged,
        "stop_reason": fit.stop_reason,
        "updates": fit.n_updates,
        "passes": fit.n_passes,
        "errors": fit.n_errors,
        "intercept": intercept,
        "coef": coef,
    }


def _summary(
    model: "Model", dataset: "Dataset", scores: dict[str, Any], from_zero: bool
) -> list[str]:
    from plakit.text import outcomes as summary

    lines = summary.outcomes(model)
    if from_zero and (verdict := summary.bound_verdict(model, dataset)):
        lines.append(summary.bound(verdict))
    if scores.get("partitions", 1) > 1:
        lines.append(f"A pass was one round of mixing over {scores['partitions']:,} partitions.")
    lines += summary.boundaries(model, dataset)
    if "test_rows" in scores:
        lines.append(f"Test: {share(scores['test_errors'], scores['test_rows'], 'row')} wrong.")
    if "cv_errors" in scores:
        folds = counted(len(scores["cv_fold_error_rates"]), "fold")
        wrong = share(scores["cv_errors"], dataset.n_rows, "row")
        lines.append(f"Cross-validation in {folds}: {wrong} wrong when held out.")
    return lines
