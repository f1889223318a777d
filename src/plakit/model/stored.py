"""The model file. While it is read, a malformed field raises ValueError."""

from typing import Any

import numpy as np

from plakit.core.matrix import Matrix, as_matrix, is_sparse
from plakit.core.problem import NO_LAG, pack
from plakit.data import Encoding
from plakit.learn.calibration import Calibration
from plakit.learn.fit import AutoFit, Choice, CostCurve, Fit, ResumableFit, states_of
from plakit.learn.hyperplanes import Linear
from plakit.learn.kernel_machine import Ballots, Kernel, KernelMachine
from plakit.learn.settings import Settings
from plakit.learn.start import Shuffles, State
from plakit.support.errors import InputError
from plakit.support.files import PathLike, read_document, write_document

FORMAT_VERSION = 2
Fields = dict[str, Any]


def write_model(
    path: PathLike, fit: Fit, settings: Settings, encoding: Encoding, classes: np.ndarray
) -> None:
    parameters = settings.parameters()
    del parameters["trace"], parameters["n_jobs"]
    fields = {
        "algorithm": settings.algorithm,
        "classes": classes.tolist(),
        **_fit_to_json(fit),
        "settings": parameters,
        "encoding": encoding.to_json(),
    }
    try:
        write_document(path, "model", FORMAT_VERSION, fields)
    except TypeError as error:
        raise InputError("Only labels that are text or numbers can be saved.") from error


def read_model(path: PathLike) -> tuple[Fit, Settings, Encoding, np.ndarray]:
    with read_document(path, "model", FORMAT_VERSION) as fields:
        if fields["format_version"] == 1 and fields["algorithm"] == "auto":
            # What version 1 called "auto" is now called "fewest".
            fields["algorithm"], fields["settings"]["multiclass"] = "fewest", "ovr"
        try:
            settings = Settings.of(fields["algorithm"], **fields["settings"])
        except InputError as error:
            raise ValueError("bad settings") from error
        encoding = Encoding.from_json(fields["encoding"])
        classes = np.array(fields["classes"])
        distinct = len(set(fields["classes"]))
        if classes.shape != (distinct,) or not 2 <= distinct == len(encoding.classes):
            raise ValueError("bad classes")
        if isinstance(settings.class_weight, list) and len(settings.class_weight) != distinct:
            raise ValueError("bad class weights")
        fit = _fit_from_json(fields, settings, distinct, len(encoding.feature_names))
        return fit, settings, encoding, classes


def _fit_to_json(fit: Fit) -> Fields:
    counts = {"updates": fit.n_updates, "passes": fit.n_passes, "errors": fit.n_errors}
    fields: Fields = {"training": {"stop_reason": fit.stop_reason, **counts}}
    if isinstance(fit.classifier, KernelMachine):
        return fields | {"kernel": _machine_to_json(fit.classifier)}
    if isinstance(fit, AutoFit):
        slope, offsets = fit.choice.calibration
        calibration = {"slope": slope, "offsets": offsets.tolist()}
        fields["choice"] = fit.choice._asdict() | {"calibration": calibration}
        fields["separable"] = fit.separable
    if len(costs := fit.costs):
        fields["training"] |= {"costs": costs.tolist(), "step": fit.step}
    intercept, coef = fit.classifier
    return fields | {
        "intercept": intercept.tolist(),
        "coef": _weights_to_json(coef),
        "runs": [_state_to_json(state, coef.shape[1]) for state in states_of(fit)],
    }


def _fit_from_json(fields: Fields, settings: Settings, n_classes: int, n_features: int) -> Fit:
    n_vectors, training = 1 if n_classes == 2 else n_classes, fields["training"]
    updates, passes, errors = (_count(training[name]) for name in ("updates", "passes", "errors"))
    ending = training["stop_reason"], updates, passes, errors
    if not settings.traits.linear:
        return Fit(_machine_from_json(fields["kernel"], settings, n_vectors, n_features), *ending)
    plane = Linear(
        _array(fields["intercept"], n_vectors), _weights(fields["coef"], n_vectors, n_features)
    )
    if choice := fields.get("choice"):
        slope, offsets = (choice["calibration"][name] for name in ("slope", "offsets"))
        choice["calibration"] = Calibration(float(_array(slope)), _array(offsets, n_classes))
        return AutoFit(plane, *ending, separable=fields["separable"], choice=Choice(**choice))
    runs = fields["runs"]
    if len(runs) not in (0, 1 if settings.multiclass == "joint" else n_vectors):
        raise ValueError("the wrong number of runs")
    coefs = np.split(plane.coef, len(runs)) if runs else []
    states = [_state_from_json(run, coef, settings) for run, coef in zip(runs, coefs, strict=True)]
    curve = None
    if costs := training.get("costs"):
        curve = CostCurve(_array(costs, len(costs)).tolist(), float(_array(training["step"])), None)
    return ResumableFit(plane, *ending, states=states, descent=curve)


def _state_to_json(state: State, n_features: int) -> Fields:
    """A plain run's live coefficients are the model's own, so only a mean's are repeated."""
    fields = {"visits": state.visits, "w0": state.weights[:, -1].tolist()}
    if state.shuffles:
        fields["shuffles"] = [state.shuffles.n_rows, state.shuffles.since]
    if len(state.paid):
        fields["l1_owed"] = state.paid[:, -1].tolist()
        fields["l1_paid"] = _weights_to_json(state.paid[:, :n_features])
    if len(state.lag):
        fields["live_coef"] = _weights_to_json(state.weights[:, :n_features])
        fields["lag_w0"] = state.lag[:, -1].tolist()
        fields["lag_coef"] = _weights_to_json(state.lag[:, :n_features])
    return fields


def _state_from_json(fields: Fields, coef: np.ndarray, settings: Settings) -> State:
    lag = paid = NO_LAG
    if "l1_paid" in fields:
        paid = pack(_array(fields["l1_owed"], len(coef)), _weights(fields["l1_paid"], *coef.shape))
    if settings.averages:
        coef = _weights(fields["live_coef"], *coef.shape)
        lag = pack(_array(fields["lag_w0"], len(coef)), _weights(fields["lag_coef"], *coef.shape))
    shuffles = Shuffles(*map(_count, fields["shuffles"])) if "shuffles" in fields else None  # type: ignore[arg-type]
    weights = pack(_array(fields["w0"], len(coef)), coef)
    return State(weights, lag, _count(fields["visits"]), shuffles, paid)


def _weights_to_json(coef: np.ndarray) -> list[object]:
    """A long vector that is mostly 0 is stored as its other entries, with their places."""
    if coef.shape[1] < 1000 or 2 * np.count_nonzero(coef) > coef.size:
        return coef.tolist()
    return [{"indices": w.nonzero()[0].tolist(), "values": w[w != 0].tolist()} for w in coef]


def _weights(stored: list[Any], n_vectors: int, n_features: int) -> np.ndarray:
    if not isinstance(stored[0], dict):
        return _array(stored, n_vectors, n_features)
    coef = np.zeros((n_vectors, n_features))
    for w, entries in zip(coef, stored, strict=True):
        size = len(entries["values"])
        w[_indices(entries["indices"], size, 0, n_features)] = _array(entries["values"], size)
    return coef


def _machine_to_json(machine: KernelMachine) -> Fields:
    vectors, ballots = machine.support_vectors, machine.ballots
    stored: object
    if is_sparse(vectors):
        stored = {part: getattr(vectors, part).tolist() for part in ("data", "indices", "indptr")}
    else:
        stored = vectors.tolist()
    return {
        "gamma": machine.kernel.gamma,
        "dual_coef": machine.dual_coef.tolist(),
        "support_vectors": stored,
        "ballots": ballots and {name: part.tolist() for name, part in ballots._asdict().items()},
    }


def _machine_from_json(
    fields: Fields, settings: Settings, n_vectors: int, n_features: int
) -> KernelMachine:
    n_support = len(fields["dual_coef"][0])
    ballots = None
    if settings.voting == "vote":
        stored = fields["ballots"]
        length = len(stored["step"])
        ballots = Ballots(
            _indices(stored["support"], length, 0, n_support),
            _indices(stored["raised"], length, 0, n_vectors),
            _indices(stored["lowered"], length, -1, n_vectors),
            _array(stored["step"], length),
            _array(stored["share"], length),
        )
    return KernelMachine(
        Kernel(settings.kernel, settings.degree, float(_array(fields["gamma"])), settings.coef0),
        _matrix(fields["support_vectors"], n_support, n_features),
        _array(fields["dual_coef"], n_vectors, n_support),
        settings.x0,
        ballots,
    )


def _matrix(stored: object, n_rows: int, n_features: int) -> Matrix:
    if not isinstance(stored, dict):
        return _array(stored, n_rows, n_features) if n_rows else np.empty((0, n_features))
    from scipy.sparse import csr_array

    size = len(stored["data"])
    parts = _array(stored["data"], size), _indices(stored["indices"], size, 0, n_features)
    matrix = csr_array((*parts, stored["indptr"]), shape=(n_rows, n_features))
    matrix.check_format()
    return as_matrix(matrix)


def _array(values: object, *shape: int) -> np.ndarray:
    array = np.array(values, np.float64)
    if array.shape != shape or not np.isfinite(array).all():
        raise ValueError("the wrong shape, or a number that is not finite")
    return array


def _indices(values: object, length: int, least: int, limit: int) -> np.ndarray:
    array = _array(values, length)
    if not ((least <= array) & (array < limit)).all():
        raise ValueError("an index out of range")
    return array.astype(np.int64)


def _count(value: object) -> int:
    if not (isinstance(value, int) and 0 <= value < 2**62):
        raise ValueError("not a count")
    return value
