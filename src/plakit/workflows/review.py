"""What the training rows show of a model, beyond its count of errors."""

from functools import partial, reduce
from operator import iadd
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from plakit.core.labels import signs_for
from plakit.core.matrix import BLOCK_ENTRIES, entry_count, largest_magnitude, row_blocks
from plakit.core.ties import own_leads, predicted_codes
from plakit.data import Dataset, Encoding
from plakit.learn.backends import Examples, LocalExamples
from plakit.learn.fit import Classifier, DecidedFit, Fit
from plakit.learn.hyperplanes import Linear
from plakit.model import Model
from plakit.model.evaluation import Evaluation, Pairs, count_pairs
from plakit.text.equations import digits_for

if TYPE_CHECKING:
    from plakit.separability.decision import Decision
    from plakit.workflows.training import TrainingJob

# Within these limits, finding the mistake bound takes a fraction of a second.
_MOST_ENTRIES, _MOST_COLUMNS, _BOUND_WORK = 2_000_000, 300, 2e9


class Review(NamedTuple):
    evaluation: Evaluation
    on_boundary: int = 0
    digits: int = 8  # with which printed weights put every other row where the model does


def review(fit: Fit, ties: str, encoding: Encoding, examples: Examples) -> Review:
    """One pass over the training rows, wherever they are."""
    classifier, labels = fit.classifier, encoding.labels
    if fit.converged and not isinstance(classifier, Linear):  # kernel scores are slow
        sizes = np.sum(examples.ask(LocalExamples.class_counts), axis=0).tolist()
        right = {(label, label): n for label, n in zip(labels.classes, sizes, strict=False) if n}
        return Review(Evaluation(labels, Pairs(right)))
    answers = examples.ask(partial(_review_part, classifier, ties, labels.classes))
    counts, tied, nearest, extent = zip(*answers, strict=True)
    evaluation = Evaluation(labels, reduce(iadd, counts))
    if not isinstance(classifier, Linear):
        return Review(evaluation, sum(tied))
    with np.errstate(over="ignore"):
        terms = np.abs(classifier.coef).sum(axis=1).max() * max(extent)
        size = float(np.abs(encoding.boundary(*classifier)[0]).max() + terms)
    return Review(evaluation, sum(tied), digits_for(size, min(*nearest, size)))


def _review_part(
    classifier: Classifier, ties: str, classes: list[str], part: LocalExamples
) -> tuple[Pairs, int, float, float]:
    """The confusion, the rows whose class ties, the least other lead, and the largest entry."""
    tied, nearest, counts = 0, np.inf, Pairs()
    for start, stop in row_blocks(part.X, 2 * BLOCK_ENTRIES // max(2, part.n_classes)):
        scores = classifier.scores(part.X[start:stop])
        predicted = predicted_codes(scores, ties)
        counts += count_pairs(part.codes[start:stop], classes, predicted, classes)
        tied += int(np.count_nonzero(own_leads(scores, part.codes[start:stop]) == 0))
        leads = own_leads(scores, np.full(len(scores), -1))
        nearest = leads.min(where=leads > 0, initial=nearest)
    return counts, tied, float(nearest), largest_magnitude(part.X)


def convergence_bound(model: Model, job: "TrainingJob") -> "Decision | None":
    """The decision whose `mistake_bound` covers this run, if that is cheap to find."""
    fit, settings, dataset = model.fit, model.settings, job.dataset
    if not (
        isinstance(dataset, Dataset)
        and job.earlier is None
        and settings.is_textbook
        and fit.stop_reason == "converged"
        and len(dataset.classes) == 2
        and entry_count(dataset.X) <= _MOST_ENTRIES
        and min(dataset.X.shape) <= _MOST_COLUMNS
        and dataset.is_exact
    ):
        return None
    from plakit.separability.decision import decide

    decision = fit.decision if isinstance(fit, DecidedFit) else None
    signs = signs_for(dataset.codes, 1)
    decision = decision or decide(dataset.X, signs, settings.x0, work_limit=_BOUND_WORK)
    return decision if decision.separable and decision.mistake_bound != np.inf else None
