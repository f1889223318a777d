"""pla train"""

import os
from typing import TYPE_CHECKING, Any

import click

from plakit.cli import terminal
from plakit.cli.cluster import check_cluster, cluster_options
from plakit.cli.data_options import data_options, format_part, input_files, test_labels_option
from plakit.cli.help_sections import SectionedCommand
from plakit.cli.outputs import (
    CSV_OUTPUT,
    HTML_OUTPUT,
    JSON_OUTPUT,
    check_outputs,
    json_option,
)
from plakit.cli.training_options import training_options
from plakit.support.errors import InputError
from plakit.text.phrases import counted

if TYPE_CHECKING:
    from plakit.data import BaseDataset, Dataset, Encoding
    from plakit.model import Evaluation, Model
    from plakit.workflows.folds import CrossValidation
    from plakit.workflows.review import Review
    from plakit.workflows.training import TrainingJob


@click.command("train", cls=SectionedCommand)
@click.argument("source", metavar="DATA")
@click.option(
    "--model", "--out", "model_file", type=JSON_OUTPUT, help="Save the model to this .json file."
)
@click.option(
    "--test", "test_file", metavar="FILE", help="Count the model's errors on this labelled file."
)
@test_labels_option
@click.option(
    "--cv",
    type=click.IntRange(min=2),
    metavar="K",
    help="Estimate the error on new rows by K-fold cross-validation.",
)
@click.option(
    "--trace", "trace_file", type=CSV_OUTPUT, help="Write every update to this .csv file."
)
@click.option(
    "--report",
    "report_file",
    type=HTML_OUTPUT,
    help="Write a report with pictures to this .html file.",
)
@click.option(
    "--suspects",
    "suspects_file",
    type=CSV_OUTPUT,
    help="Write the rows whose labels look wrong to this .csv file.",
)
@click.option(
    "--resume",
    metavar="MODEL",
    help="Continue training a saved model, with its settings. The algorithm cannot be auto.",
)
@json_option
@cluster_options
@training_options
@data_options
def command(
    source: str,
    model_file: str | None,
    test_file: str | None,
    test_labels: str | None,
    cv: int | None,
    trace_file: str | None,
    report_file: str | None,
    suspects_file: str | None,
    resume: str | None,
    as_json: bool,
    cluster: dict[str, Any],
    training: dict[str, Any],
    data: dict[str, Any],
) -> None:
    """Learn a classifier from a labelled file.

    DATA is a table, such as a CSV or Excel file, with a column of labels. You need no options:
    the default algorithm, auto, chooses the model that should predict new rows best. For the
    textbook's Perceptron Learning Algorithm (PLA), use --algorithm pla.

    \b
    Examples:
      pla train data.csv --model model.json
      pla train hw1.dat --algorithm pla --trace updates.csv
      pla train train.dat --algorithm pocket --max-updates 50 --test test.dat
      pla train reviews.svm --algorithm averaged --cv 5
      pla train parts/ --cluster tcp://scheduler:8786
    """
    from plakit.data import Dataset
    from plakit.text import outcomes
    from plakit.text.evaluations import on_new_rows, shortcoming
    from plakit.workflows.by_hand import rounding_note
    from plakit.workflows.folds import held_out
    from plakit.workflows.training import training_job

    sources = [*input_files(source), *input_files(test_file)]
    check_outputs([model_file, trace_file, report_file, suspects_file], sources)
    # Only --model may replace the file of --resume.
    check_outputs([trace_file, report_file, suspects_file], [resume])
    if resume and cv:
        raise InputError(
            "--cv trains a new model in each fold, so you cannot use it with --resume."
        )
    check_cluster(
        cluster,
        {"--cv": cv, "--trace": trace_file, "--report": report_file, "--suspects": suspects_file},
    )
    algorithm = training.pop("algorithm", None)
    parameters = data | training | {"trace": bool(trace_file or report_file)}

    with training_job(source, algorithm, parameters, resume, **cluster) as job:
        dataset = job.dataset
        test = read_test(dataset.encoding, test_file, test_labels, data)
        for each in filter(None, (dataset, test)):
            terminal.tell_reading(each, as_json)
        validation = held_out(job, cv) if cv else None
        model = job.train()
        interrupted = model.fit.stop_reason == "interrupted"
        # The model is saved first, so that a later failure cannot lose it.
        if model_file and interrupted and os.path.exists(model_file):
            terminal.warn(f"{model_file} was not replaced, because the search did not finish.")
        elif model_file:
            model.save(model_file)
            terminal.warn(f"Wrote {model_file}.")
        tested = model.evaluate(test) if test else None
        review = job.review(model)
        results = review.evaluation, tested, validation
        if as_json:
            terminal.say_json(fields(model, dataset, *results), dataset, test)
        else:
            terminal.say("\n".join(summary(model, job, review) + on_new_rows(tested, validation)))
        if advice := shortcoming(model, dataset, *results):
            (terminal.warn if as_json else terminal.say)(advice)
        if note := rounding_note(job, model.fit):
            (terminal.warn if as_json else terminal.say)(note)
    if interrupted:
        raise click.exceptions.Exit(terminal.INTERRUPTED)
    if suspects_file:
        from plakit.workflows.suspects import suspects_in

        (suspects := suspects_in(job)).to_csv(suspects_file)
        terminal.warn(f"Wrote {suspects_file}, with {counted(len(suspects), 'suspect row')}.")
    if trace_file and isinstance(dataset, Dataset):
        from plakit.export.csv_files import write_trace

        write_trace(trace_file, model, dataset)
        terminal.warn(f"Wrote {trace_file}.")
    if report_file and isinstance(dataset, Dataset):
        from plakit.visual.report import write_training_report

        write_training_report(report_file, model, dataset, test, validation)
        terminal.warn(f"Wrote {report_file}.")
    if outcomes.has_failed(model.fit, model.settings):
        terminal.warn(outcomes.remedy(model.fit, model.settings))
        raise click.exceptions.Exit(terminal.NEGATIVE)


def read_test(
    encoding: "Encoding", path: str | None, labels: str | None, data: dict[str, Any]
) -> "Dataset | None":
    from plakit.model.evaluation import require_labels

    if labels and not path:
        raise click.UsageError("--test-labels needs --test FILE.")
    overrides = format_part(data) | {"labels": labels}
    return require_labels(encoding.read(path, **overrides)) if path else None


def summary(model: "Model", job: "TrainingJob", review: "Review") -> list[str]:
    from plakit.text import outcomes
    from plakit.workflows.review import convergence_bound

    return [
        *outcomes.outcomes(model, review.on_boundary),
        *outcomes.bound(convergence_bound(model, job)),
        *outcomes.mixing(job.dataset.partitions),
        *outcomes.boundaries(model, job.dataset, review.digits),
        *_weight_of_x0(model),
    ]


def _weight_of_x0(model: "Model") -> list[str]:
    """An exercise with x0 = -1 asks for w0, while the equation shows w0 * x0."""
    x0 = model.settings.x0
    if x0 in (0, 1) or not model.is_linear or len(model.classes) > 2:
        return []
    if model.encoding.features.scale:
        return []  # the equation is in other units than the weights
    return [f"The weight of x0 = {x0:g} is w0 = {model.plane.intercept[0] / x0 + 0.0:.8g}."]


def fields(
    model: "Model",
    dataset: "BaseDataset",
    training: "Evaluation",
    test: "Evaluation | None" = None,
    cv: "CrossValidation | None" = None,
) -> dict[str, object]:
    """For --json. The intercept and coefficients apply to the file's own units."""
    from plakit.learn.fit import AutoFit, proved_minimum, separable

    fit, own = model.fit, 0 if len(model.classes) == 2 else slice(None)
    intercept, coef = (
        [half[own].tolist() for half in model.boundary] if model.is_linear else [None] * 2
    )
    found: dict[str, object] = {
        "rows": dataset.n_rows,
        "features": dataset.n_features,
        "classes": dataset.classes,
        "algorithm": model.settings.algorithm,
        "chosen": model.choice and model.choice.chosen,
        "expected_error_rate": model.choice and model.choice.cv_error,
        "separable": None if dataset.invented_columns else separable(fit),
        "converged": fit.converged,
        "stop_reason": fit.stop_reason,
        "updates": fit.n_updates,
        "passes": fit.n_passes,
        "errors": fit.n_errors,
        "baseline_errors": training.baseline_errors,
        "intercept": intercept,
        "coef": coef,
        "test_error_rate": test and test.error_rate,
    }
    if model.settings.traits.result == "search" and not isinstance(fit, AutoFit):
        found["lower_bound"], found["optimal"] = proved_minimum(fit)
    if len(fit.costs):
        found["costs"] = fit.costs.tolist()
    schema = model.encoding.schema
    if schema.first_index is not None and len(schema.numeric) < schema.width:
        found["feature_names"] = list(dataset.feature_names)  # not every LIBSVM index has a weight
    if test:
        found |= {"test_rows": test.rows, "test_errors": test.errors}
        found |= {"test_baseline_errors": test.baseline_errors, **test.to_json()}
    if cv:
        rates = [fold.error_rate for fold in cv.folds]
        found |= {
            "cv_errors": cv.errors,
            "cv_error_rate": cv.error_rate,
            "cv_fold_error_rates": rates,
        }
        found |= {"cv_" * bool(test) + name: value for name, value in cv.to_json().items()}
    return found | ({"partitions": dataset.partitions} if dataset.partitions else {})
