import copy
import json

import numpy as np
import pandas as pd
import pytest
from samples import A
from scipy import sparse

from plakit import (
    AutoPerceptron,
    AveragedPerceptron,
    InputError,
    KernelPerceptron,
    Perceptron,
    PocketPerceptron,
    load_model,
)
from plakit.support.files import replacing

ESTIMATORS = [
    Perceptron(max_iter=3, intercept_scaling=0.3, ties="positive"),
    PocketPerceptron(max_updates=50, class_weight="balanced"),
    AveragedPerceptron(multiclass="joint"),
    KernelPerceptron(max_iter=2),
    KernelPerceptron(max_iter=2, kernel="poly", voting="vote"),
    AutoPerceptron(effort=0.01),
]


def data(labels=("b", "a", "ç")):
    rng = np.random.default_rng(0)
    return rng.standard_normal((24, 2)), np.resize(labels, 24)


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=str)
@pytest.mark.parametrize("labels", [("b", "a", "ç"), (10, 9), (False, True), (0.5, 2.0)])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_a_model_comes_back_bit_for_bit(estimator, labels, form, tmp_path):
    X, y = data(labels)
    estimator.fit(form(X), y).save(tmp_path / "m.json")
    for loaded in load_model(tmp_path / "m.json"), estimator.load(tmp_path / "m.json"):
        assert np.array_equal(
            loaded.decision_function(form(X)), estimator.decision_function(form(X))
        )
        assert repr(loaded.predict(X).tolist()) == repr(estimator.predict(X).tolist())
    assert loaded.get_params() == estimator.get_params()


def test_a_frames_columns_are_matched_by_name(tmp_path):
    X, y = data()
    frame = pd.DataFrame(X, columns=["height", "width"])
    fitted = AveragedPerceptron().fit(frame, y)
    fitted.save(tmp_path / "m.json")
    swapped = load_model(tmp_path / "m.json").predict(frame[["width", "height"]])
    assert swapped.tolist() == fitted.predict(frame).tolist()


def places(node, path=()):
    yield path
    if isinstance(node, dict | list):
        for key in node if isinstance(node, dict) else range(min(2, len(node))):
            yield from places(node[key], (*path, key))


@pytest.mark.parametrize("estimator", ESTIMATORS[2:5], ids=str)
def test_any_damage_is_a_clear_error_or_harmless(estimator, tmp_path):
    X, y = data()
    path = tmp_path / "m.json"
    estimator.fit(X, y).save(path)
    whole, refused = json.loads(path.read_text(encoding="utf-8")), 0
    for *parents, key in list(places(whole))[1:]:
        for junk in [None, "junk", [], -1, 10**6, float("nan"), {}, "remove"]:
            node = damaged = copy.deepcopy(whole)
            for parent in parents:
                node = node[parent]
            node[key] = junk
            if junk == "remove":
                del node[key]
            path.write_text(json.dumps(damaged))
            try:
                assert len(load_model(path).predict(X)) == len(X)
            except InputError:
                refused += 1
    assert refused > 100


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[:-30], "damaged"),
        (lambda text: "", "damaged"),
        (lambda text: "[1, 2]", "not a plakit model"),
        (lambda text: text.replace('"format_version": 2', '"format_version": 99'), "Upgrade"),
        (lambda text: text.replace("[[3.0]]", "[[3.0, 1.0]]"), "damaged"),
    ],
)
def test_damaged_and_newer_files(change, message, tmp_path):
    path = tmp_path / "m.json"
    Perceptron().fit(*A).save(path)
    path.write_text(change(path.read_text()))
    with pytest.raises(InputError, match=message):
        load_model(path)


def test_an_interrupted_write_leaves_the_old_file_and_its_permissions(tmp_path):
    path = tmp_path / "m.json"
    path.write_text("old")
    path.chmod(0o600)
    with pytest.raises(KeyboardInterrupt), replacing(path) as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("m.json", "old")]
    Perceptron().fit(*A).save(path)
    assert path.stat().st_mode & 0o777 == 0o600
