"""The parameters and attributes that several estimators share, for their docstrings."""

from plakit.support.docstrings import with_shared

_PARAMETERS = {
    "max_iter": 'the most passes (epochs) over the rows. None means no limit. "auto" means 1000, '
    "or no limit if you give `max_updates`.",
    "max_updates": "the most updates. None means no limit. One of the two limits must be set.",
    "eta0": "the step (learning rate).",
    "order": 'the order in which rows are visited. "cyclic" is from top to bottom. "random-cycle" '
    'is one random order for all passes. "shuffle" is a new order in each pass. "random" draws '
    'each row at random. "first-mistake" goes back to the top after each update. A list such as '
    "[2, 0, 1] gives the rows of one pass, counted from 0.",
    "ties": 'what a score of exactly 0 counts as: a "mistake", "negative" (-1) or "positive" (+1).',
    "fit_intercept": "whether the model has an intercept (bias). If so, each row gets a constant "
    "input x0.",
    "intercept_scaling": "the value of x0.",
    "fixed_intercept": "never change the weight of x0, so that the threshold is fixed.",
    "init": 'the starting weights: "zeros", "random" (multiples of 0.01 from -0.5 to 0.5) or '
    '"least-squares" (the linear regression on the labels).',
    "start": "your own starting weights. The first is the weight of x0. With more than two "
    "classes, give one list for each class.",
    "repeat": "update on the same row until it is right, and only then go to the next row.",
    "patience": "in random order, stop after `patience * n` right rows in succession, where n is "
    "the number of rows.",
    "margin": "update whenever y * score <= margin, even if the row is on the right side.",
    "batch": "add up the updates of a whole pass, and make them as one update.",
    "decay": "make the step shrink. At visit t, or at batch t, it is `eta0 / t ** decay`.",
    "penalty": 'None, "l2", "l1" or "elasticnet". A penalty (regularisation) shrinks the weights a '
    "little at every visit.",
    "alpha": "the strength of the penalty.",
    "l1_ratio": 'the share of "l1" in "elasticnet", from 0 to 1.',
    "multiclass": 'how to learn more than two classes. "ovr" learns each class against the rest. '
    '"joint" learns one weight vector for each class, all together.',
    "class_weight": 'a dict from each label to its weight, or "balanced" to make a rare class '
    "count as much as a common one.",
    "warm_start": "make `fit` continue from the result of the last fit.",
    "trace": "record every update in `trace_`. The pictures of a run need this.",
    "random_state": "the seed of all random choices. It can also be a NumPy generator, or None for "
    "a different result each time.",
    "n_jobs": "the number of threads. None means all cores. The result does not depend on it.",
    "verbose": "show progress, and say how the run ended.",
}
_ATTRIBUTES = {
    "classes_": "the sorted labels. With two classes, the second is +1.",
    "n_iter_": "the number of passes. After convergence, it includes the pass with no mistake.",
    "n_updates_": "the number of updates.",
    "n_errors_": "the number of training rows that the model gets wrong.",
    "converged_": "whether every training row is right.",
    "stop_reason_": 'why training stopped, such as "converged", "max_iter" or "max_updates".',
    "trace_": "the `Trace`, or a list of them if each class was learnt against the rest. It is "
    "None without `trace=True`.",
}
_WEIGHTS = {
    "coef_": "the weights of the features. It has one row for two classes, and otherwise one row "
    "for each class.",
    "intercept_": "the intercept (bias) for each row of `coef_`.",
}

linear_estimator = with_shared(_PARAMETERS, _WEIGHTS | _ATTRIBUTES)
kernel_estimator = with_shared(_PARAMETERS, _ATTRIBUTES)
