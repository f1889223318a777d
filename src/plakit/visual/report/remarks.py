"""What the report's player says of a run as a whole: its rule, its start and its result."""

from collections.abc import Iterator

from plakit.data import Dataset
from plakit.learn.backends import LocalExamples
from plakit.text.equations import score_equation
from plakit.text.phrases import counted
from plakit.text.rules import update_rule
from plakit.visual.history import History
from plakit.visual.report.markup import number
from plakit.workflows.review import review

_MOST_TERMS = 4  # of an equation; the table of weights has the rest
_SOURCES = {
    "separator": "They are those of the separator with the widest margin.",
    "margin": "They come from the averaged perceptron with a margin, on scaled columns.",
    "search": "They come from a search for the fewest errors.",
}

WorkingItem = dict[str, object]  # its kinds are listed in web/working.js


def rule_of(history: History) -> tuple[str, list[str]]:
    """The rule that ran, in sentences and in formulas."""
    settings, trace = history.subject.settings, history.trace
    sentences, formulas = update_rule(settings, trace.is_joint)
    if settings.class_weight is not None:
        sentences += " Each update is multiplied by the weight of its row's class."
    if "η" in "".join(formulas):
        formulas.append(f"η = {number(trace.eta, 6)}")
    return sentences, formulas + [f"x0 = {number(trace.x0, 6)}"] * (trace.x0 not in (0, 1))


def about_start(history: History) -> Iterator[WorkingItem]:
    if history.subject.is_linear and history.trace.weights([0]).any():
        yield {"say": "This run starts from weights that are not zero."}
    else:
        yield {"say": "The weights start at zero. Every score is 0, so there is no boundary yet."}
    sentences, formulas = rule_of(history)
    yield {"say": sentences}
    yield {"lines": formulas}


def about_result(history: History, dataset: Dataset) -> Iterator[WorkingItem]:
    """For a model that is not the run's last weights."""
    subject, entered = history.subject, history.trace.pocket_updates
    yield {
        "say": f"These weights are not where the run's {counted(history.total, 'update')} ended."
    }
    if subject.settings.averages:
        yield {"say": "They are the mean of the run's weights, each counted by how long it lasted."}
    elif subject.fit.stop_reason in _SOURCES:
        yield {"say": _SOURCES[subject.fit.stop_reason]}
    elif entered is not None:
        yield {"say": f"They went into the pocket at update {entered[-1]:,}, and stayed there."}
    if subject.is_linear and subject.n_vectors == 1:
        intercept, coef = subject.fit.plane
        examples = LocalExamples(subject.X, subject.codes, 2)
        digits = review(subject.fit, subject.settings.ties, subject.encoding, examples).digits
        score = score_equation(dataset, intercept[0], coef[0], digits, _MOST_TERMS)
        yield {"lines": [f"score = {score}"]}
