"""Starting points from smooth losses: a convex fit, then losses ever closer to the count."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from plakit.core.matrix import entry_count, is_sparse
from plakit.fewest.blas import one_blas_thread
from plakit.fewest.frame import Frame
from plakit.fewest.passes import Neighbourhood, blurred_slope
from plakit.support.threads import checkpoint, map_threads

Loss = Callable[[np.ndarray], tuple[float, np.ndarray]]

# For `_shortfall`: its tail, and its knee at the first stage and at the last. Losses that level
# off slowly do best on continuous columns, and those that level off soon on discrete ones.
SHAPES = [(1.0, 2.5, 1.5), (0.5, 6.0, 2.0), (0.5, 2.0, 0.2), (0.5, 1.0, 1.0)]


def step_work(frame: Frame) -> float:
    """What one step of a descent costs, in the walk's multiply-adds."""
    n, d = frame.rows.shape
    return 7e5 + 100 * n + 1000 * d + (12 if is_sparse(frame.rows) else 3) * entry_count(frame.rows)


def convex_fit(frame: Frame) -> np.ndarray:
    """Logistic regression, stopped early, as on separable rows its weights grow without end."""
    shares = frame.weights / frame.weights.sum()

    def loss(w: np.ndarray) -> tuple[float, np.ndarray]:
        scores = frame.rows @ w
        small = np.exp(-np.abs(scores))
        slopes = np.where(scores > 0, small, 1) / (1 + small)
        return shares @ (np.log1p(small) - np.minimum(scores, 0)), -(shares * slopes) @ frame.rows

    return minimise(loss, np.zeros(frame.rows.shape[1]), 20)


def sharpen(
    frame: Frame, w: np.ndarray, steps: float, share: float, n_jobs: int | None
) -> Iterator[tuple[list[np.ndarray], float]]:
    """Minimise a loss that asks a margin of `share` of the rows, then a narrower one, and so on.

    A wide margin smooths away local minima; a narrow one tracks the true error count.
    Each stage gives a w for each shape of loss, and its share of the `steps`.
    """
    n, d = frame.rows.shape
    width = np.quantile(np.abs(frame.rows @ w), share) if n else 0
    if not width > 0:
        return
    shapes = SHAPES[: 1 if steps < 250 else 2 if steps < 1500 else 4]
    stages = max(8, round(0.8 * np.sqrt(steps / len(shapes))))
    stage_steps = max(4, round(steps / len(shapes) / stages))
    growth = max(512, 4 * share * n / d) ** (1 / stages)

    if entry_count(frame.rows) < 200_000:
        n_jobs = 1  # the steps are mostly Python's, so threads would wait for its lock

    def descend(path: tuple[Loss, np.ndarray]) -> np.ndarray:
        return growth * _turn(*path, stage_steps)

    ends = [w / width] * len(shapes)
    for gone in np.linspace(0, 1, stages):
        losses = [
            partial(_shortfall, frame, tail, first * (last / first) ** gone)
            for tail, first, last in shapes
        ]
        ends = map_threads(descend, zip(losses, ends, strict=True), n_jobs)
        yield ends, 1 / stages


def refit(frame: Frame, w: np.ndarray, blur: float, survey: Neighbourhood) -> np.ndarray:
    """Minimise the blurred count of all the rows, from a survey of them at w.

    The sample supplies the curvature, and a linear term corrects its slope to the whole's at w.
    """
    X, signs, weights, _ = survey.sample
    pulls = signs * weights

    def on_sample(w: np.ndarray) -> tuple[float, np.ndarray]:
        intercept, coef = frame.outward(w)
        rightness = np.tanh(signs * (X @ coef + intercept))
        return -weights @ rightness, frame.slope_inward(blurred_slope(X, pulls, rightness))

    tilt = frame.slope_inward(survey.slope) * blur - on_sample(w / blur)[1]

    def tilted(w: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradient = on_sample(w)
        return value + tilt @ w, gradient + tilt

    return _turn(tilted, w / blur, 10) * blur


def _shortfall(frame: Frame, tail: float, knee: float, w: np.ndarray) -> tuple[float, np.ndarray]:
    """A loss that is 0 from a score of 1 up, and levels off slowly below.

    With many columns that finds far fewer errors than a sigmoid, whose slope vanishes sooner.
    """
    short = np.maximum(1 - frame.rows @ w, 0)
    base = 1 + short * short / knee
    kept = frame.weights * base**-tail
    return -kept.sum(), (kept * short / base) @ frame.rows * (-2 * tail / knee)


def _turn(loss: Loss, start: np.ndarray, steps: int) -> np.ndarray:
    """Descend with the length of w fixed, since that sets how smooth the loss is."""
    length = np.linalg.norm(start)
    level, slope = loss(start)
    unit = np.linalg.norm(slope - start * (slope @ start) / length**2) or 1.0

    def on_sphere(w: np.ndarray) -> tuple[float, np.ndarray]:
        stretch = length / np.linalg.norm(w)
        value, gradient = loss(w * stretch)
        return (value - level) / unit, (gradient - w * (gradient @ w / (w @ w))) * stretch / unit

    end = minimise(on_sphere, start, steps)
    return end * (length / np.linalg.norm(end))


def minimise(loss: Loss, w: np.ndarray, steps: int) -> np.ndarray:
    from scipy.optimize import minimize

    def checked(w: np.ndarray) -> tuple[float, np.ndarray]:
        checkpoint()
        return loss(w)

    if not len(w):
        return w
    options = {"maxiter": steps, "maxfun": 2 * steps, "ftol": 1e-7, "gtol": 1e-9}
    with one_blas_thread():  # SciPy has a BLAS of its own, which may have only now been loaded
        return minimize(checked, w, jac=True, method="L-BFGS-B", options=options).x
