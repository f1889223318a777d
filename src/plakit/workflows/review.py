"""What the training rows show of a model, beyond its count of errors."""

from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from plakit.core.labels import signs_for
from plakit.core.matrix import entry_count, largest_magnitude, row_blocks
from plakit.core.ties import own_leads
from plakit.data import Dataset, Encoding
from plakit.learn.backends import Examples, LocalExamples
from plakit.learn.fit import Classifier, DecidedFit, Fit
from plakit.learn.hyperplanes import Linear
from plakit.model import Model
from plakit.text.equations import digits_for
from plakit.workflows.training import TrainingJob

if TYPE_CHECKING:
    from plakit.separability.decision import Decision

# Within these, and that much work, the bound costs a fraction of a second.
_MOST_ENTRIES, _MOST_COLUMNS, _BOUND_WORK = 2_000_000, 300, 2e9


class Closeness(NamedTuple):
    """How near the training rows come to the boundary."""

    on_boundary: int = 0
    digits: int = 8  # with which printed weights put every other row where the model does


def closeness(fit: Fit, encoding: Encoding, examples: Examples) -> Closeness:
    classifier = fit.classifier
    if fit.converged and not isinstance(classifier, Linear):
        return Closeness()
    tied, nearest, extent = zip(*examples.ask(partial(_nearest, classifier)), strict=True)
    if not isinstance(classifier, Linear):
        return Closeness(sum(tied))
    with np.errstate(over="ignore"):
        terms = np.abs(classifier.coef).sum(axis=1).max() * max(extent)
        size = float(np.abs(encoding.boundary(*classifier)[0]).max() + terms)
    return Closeness(sum(tied), digits_for(size, min(*nearest, size)))


def _nearest(classifier: Classifier, part: LocalExamples) -> tuple[int, float, float]:
    """The count of rows whose class ties, the least other lead, and the largest entry."""
    tied, nearest = 0, np.inf
    for start, stop in row_blocks(part.X):
        scores = classifier.scores(part.X[start:stop])
        tied += int(np.count_nonzero(own_leads(scores, part.codes[start:stop]) == 0))
        leads = own_leads(scores, np.full(len(scores), -1))
        nearest = leads.min(where=leads > 0, initial=nearest)
    return tied, float(nearest), largest_magnitude(part.X)


def convergence_bound(model: Model, job: TrainingJob) -> "Decision | None":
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
        and not dataset.rounded_columns
    ):
        return None
    from plakit.separability.decision import decide

    decision = fit.decision if isinstance(fit, DecidedFit) else None
    signs = signs_for(dataset.codes, 1)
    decision = decision or decide(dataset.X, signs, settings.x0, work_limit=_BOUND_WORK)
    return decision if decision.separable and decision.mistake_bound != np.inf else None
