"""The two reports: on a training run, and on a verdict."""

from collections.abc import Sequence
from dataclasses import replace
from xml.etree.ElementTree import Element, tostring

import numpy as np

from plakit.core.matrix import entry_count, largest_magnitude
from plakit.data import Dataset
from plakit.learn.backends import LocalExamples
from plakit.learn.hyperplanes import Linear
from plakit.learn.settings import Settings
from plakit.model import Model
from plakit.separability.decision import Decision
from plakit.support import progress
from plakit.support.doors import option
from plakit.support.errors import InputError
from plakit.support.files import PathLike
from plakit.text.evaluations import shortcoming
from plakit.text.joint import explain_joint
from plakit.text.outcomes import boundary_note, choice_note, cost_note, outcome
from plakit.text.phrases import counted, listed
from plakit.text.verdicts import bound_figure, explain
from plakit.visual.evidence import bounded, training_verdict
from plakit.visual.history import History
from plakit.visual.report.markup import names, number, paragraphs, tag
from plakit.visual.report.payload import Fields
from plakit.visual.report.sections import RunSections, by_class, still, wrong_rows
from plakit.visual.subject import Subject
from plakit.visual.web.page import Page, assemble
from plakit.workflows.folds import CrossValidation
from plakit.workflows.review import review
from plakit.workflows.verdict import Verdict

MOST_RUNS = 12  # one for each class; they share one budget of bytes, so more would each show little
_CHECK_RUN_WORK = 200_000_000  # multiply-adds for the run that illustrates a verdict
_SOURCES = ["report.css", "scene.js", "chart.js", "main.js"]


def write_training_report(
    path: PathLike,
    model: Model,
    dataset: Dataset,
    test: Dataset | None = None,
    cv: CrossValidation | None = None,
) -> Page:
    """Write the report of `pla train --report`, and return it as a `Page`.

    Args:
        path: the file to write. Its name must end in .html.
        model: a `Model` that was trained with `trace=True`.
        dataset: the `Dataset` that it was trained on.
        test: a `Dataset` of other labelled rows, on which the model is also evaluated.
        cv: the result of `cross_validate`.

    >>> from plakit import read_dataset, train
    >>> pumps = read_dataset("examples/pumps.csv")
    >>> model = train(pumps, "pocket", trace=True)
    >>> write_training_report("run.html", model, pumps)
    Page(title='plakit: examples/pumps.csv')
    """
    subject, fit = Subject.of(model, dataset), model.fit
    tested = None if test is None else Subject.of(model, test)
    several = len(fit.traces) > 1
    codes = range(min(len(fit.traces), MOST_RUNS)) if several else [1]
    runs, parts = [], []
    with progress.task("Writing the report", len(codes)) as advance:
        for code in codes:
            history = History(subject, code)
            own = history.subject
            provable = own.is_linear and own.n_vectors == 1 and dataset.is_exact
            verdict = training_verdict(own) if provable else None
            run = RunSections(
                dataset,
                history,
                code,
                verdict,
                None,
                tested and history.relabelled(tested),
                len(codes),
            )
            lead = [outcome(own.fit, model.settings)] * several
            parts.append([run.player(*lead), *run.curves_and_weights(), *run.evidence()])
            runs.append(run)
            advance(1)

    facts = {"updates": f"{fit.n_updates:,}", "passes": f"{fit.n_passes:,}"}
    facts["training rows wrong"] = f"{fit.n_errors:,} of {subject.n_rows:,}"
    results = {"test": model.evaluate(test) if test else None, "held-out": cv}
    for rows, result in results.items():
        if result:
            rate = f"{100 * result.error_rate:.3g}%"
            facts[f"{rows} rows wrong"] = f"{result.errors:,} of {result.rows:,} ({rate})"
    if "proof" in runs[0].data and not several:
        facts |= _bound_facts(runs[0].verdict)
    examples = LocalExamples(subject.X, subject.codes, len(subject.classes))
    training, on_boundary, _ = review(fit, model.settings.ties, model.encoding, examples)
    headline, *more = (
        outcome(fit, model.settings),
        *boundary_note(model, on_boundary),
        *choice_note(model),
        *cost_note(fit),
    )
    if ". " in headline and not several:
        first, _, second = headline.partition(". ")
        headline, more = f"{first}.", [second, *more]
    opening = [_header(dataset, headline, " ".join(more), facts)]
    if advice := shortcoming(model, dataset, training, *results.values()):
        opening.append(tag("section.card.verdict", advice))
    results = {"training": training if fit.n_errors else None} | results
    closing = [by_class(rows, result) for rows, result in results.items() if result]
    overview = None
    if several:
        picture, overview = still(subject, dataset, 1500)
        opening.append(tag("section", tag("h2", "All the classes"), picture, id="overview"))
        opening += wrong_rows(subject, dataset, len(runs))
    return _write(path, dataset, opening, runs, parts, overview, closing)


def write_check_report(path: PathLike, verdict: Verdict) -> Page:
    """Write the report of `pla check --report`, and return it as a `Page`.

    Args:
        path: the file to write. Its name must end in .html.
        verdict: the result of `check_separability` on a `Dataset`. If you have called
            `verdict.blame()`, the report shows those rows too.

    >>> from plakit import check_separability, read_dataset
    >>> verdict = check_separability(read_dataset("examples/pumps.csv"))
    >>> write_check_report("verdict.html", verdict)
    Page(title='plakit: examples/pumps.csv')
    """
    dataset, verdicts = verdict.dataset, list(verdict.values())
    if not isinstance(dataset, Dataset):
        raise InputError("A report names rows by their lines. Check a dataset from read_dataset.")
    verdict.source.require_unchanged()
    shown, runs, parts = verdicts[:MOST_RUNS], [], []
    with progress.task("Writing the report", len(shown)) as advance:
        for each in shown:
            history = History(_illustration(dataset, each, len(shown)))
            run = RunSections(dataset, history, each.code, each, each.blamed, None, len(shown))
            evidence = run.evidence(headlined=len(verdicts) == 1)
            if each.chosen_columns is not None:
                evidence.append(_prose("The fewest columns", [str(each.chosen_columns)]))
            lead = "The verdict does not rest on this run, which only shows how a learner fares."
            parts.append([*evidence, run.player(lead), *run.curves_and_weights()])
            runs.append(run)
            advance(1)

    facts = {"rows": f"{dataset.n_rows:,}", "features": f"{dataset.n_features:,}"}
    more = []
    if len(verdicts) > 1:
        headline, rest = _summed_up(dataset, verdicts)
        more.append(_prose("All the classes at once", explain_joint(verdict)))
    else:
        headline, rest = explain(verdict, dataset, verdict.code)[0], ""
        facts |= _bound_facts(verdict)
        if verdict.witness is not None:
            facts["rows in the witness"] = f"{len(verdict.witness.rows):,}"
        if verdict.blamed is not None:
            facts["rows to blame"] = f"{len(verdict.blamed.rows):,}"
    return _write(path, dataset, [_header(dataset, headline, rest, facts), *more], runs, parts)


def _illustration(dataset: Dataset, verdict: Verdict, n_runs: int) -> Subject:
    """A short run on the verdict's two classes, whose result is the best hyperplane known."""
    code, blame = verdict.code, verdict.blamed
    passes = _CHECK_RUN_WORK // n_runs // entry_count(dataset.X)
    common = {"trace": True, "fit_intercept": dataset.x0 != 0, "intercept_scaling": dataset.x0 or 1}
    if (extent := largest_magnitude(dataset.X)) > 1e100:
        common["eta0"] = 1 / extent  # the same run, with scores that do not overflow
    if verdict.separable:
        settings = Settings.of("pla", max_iter=int(np.clip(passes, 1, 1000)), **common)
    else:
        settings = Settings.of("pocket", max_updates=int(np.clip(passes, 20, 200)), **common)
    fit = LocalExamples(dataset.X, (dataset.codes == code).astype(np.int32), 2).train(settings)
    if plane := (verdict if blame is None else bounded(blame.rest, dataset.X)).float_separator():
        best = Linear.of(*plane)
        fit = replace(
            fit, classifier=best, stop_reason="separator" if verdict.separable else "search"
        )
    classes = dataset.encoding.labels.names
    subject = Subject(dataset.X, dataset.codes, classes, dataset.encoding, fit, settings, dataset)
    return subject if len(dataset.classes) == 2 else subject.one_class(code)


def _summed_up(dataset: Dataset, verdicts: Sequence[Verdict]) -> tuple[str, str]:
    answers = {True: "Separable", False: "Not separable", None: "Undecided"}
    brief = dataset.encoding.labels.brief
    groups = {
        name: [brief[each.code] for each in verdicts if each.separable is answer]
        for answer, name in answers.items()
    }
    classes = counted(len(verdicts), "class", "classes")
    headline = f"{len(groups['Separable'])} of {classes} can be split from the rest."
    return headline, " ".join(
        f"{name}: {listed(group, len(group))}." for name, group in groups.items() if group
    )


def _bound_facts(verdict: Decision | None) -> dict[str, str]:
    if verdict is None or verdict.margin is None or verdict.mistake_bound is None:
        return {}
    return {
        "longest row, R": number(verdict.radius),
        "widest margin, ρ": number(verdict.margin),
        "bound, (R/ρ)²": bound_figure(verdict.mistake_bound),
    }


def _prose(heading: str, texts: list[str]) -> Element:
    return tag("section", tag("h2", heading), tag("div.card", *paragraphs(texts)))


def _header(dataset: Dataset, headline: str, rest: str, facts: dict[str, str]) -> Element:
    tiles = (tag("div", tag("dt", name), tag("dd", value)) for name, value in facts.items())
    return tag(
        "header",
        tag("p.source", " ".join(dataset.describe())),
        tag("h1", headline),
        *paragraphs(filter(None, [rest]), "p.lede"),
        tag("dl.facts", *tiles),
    )


def _write(
    path: PathLike,
    dataset: Dataset,
    opening: list[Element],
    runs: Sequence[RunSections],
    parts: Sequence[list[Element]],
    overview: Fields | None = None,
    closing: Sequence[Element] = (),
) -> Page:
    if len(runs) > 1:
        classes = names(dataset.encoding.labels.names)
        tabs = [tag("button", classes[each.code], type="button") for each in runs]
        more = None
        if left_out := dataset.encoding.labels.names[len(runs) :]:
            way = f"For one of those, add an option such as {option('positive', left_out[0])}."
            more = tag("span.note", f"and {len(left_out):,} more, not shown. {way}")
        opening.append(tag("nav", tag("strong", "One class against the rest:"), *tabs, more))
    articles = (tag("article", *sections) for sections in parts)
    note = tag("p.note.on-screen", "This page needs no network. It holds some rows of the data.")
    body = tostring(tag("main", *opening, *articles, *closing, note), "unicode", method="html")
    data = {"overview": overview, "runs": [run.data for run in runs]}
    page = assemble(f"plakit: {dataset.source}", body, data, __package__, _SOURCES)
    page.save(path)
    return page
