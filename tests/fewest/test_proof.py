"""The proof of a minimum, against brute force and against the verifier."""

import decimal
import json
from contextlib import nullcontext
from fractions import Fraction

import numpy as np
import pytest
from fewest_reference import brute_force, flipped_data, grid_data, noisy_data
from scipy import sparse

from plakit import FewestErrorsPerceptron, check_separability, read_dataset, verify
from plakit.core.matrix import as_matrix
from plakit.fewest import branching, fewest_errors, groups, ladder, tree_writer
from plakit.fewest.passes import Plane, WeightedSample
from plakit.fewest.proof import Proof
from plakit.learn.blame import find_blame
from plakit.separability.verifier import Rejected, seal
from plakit.separability.verifier.signed_rows import EXACT, SignedRows
from plakit.separability.verifier.tree import check_tree
from plakit.support import progress


@pytest.fixture(params=["boxes", "witnesses"])
def method(request, monkeypatch):
    most = 26 if request.param == "boxes" else 0
    monkeypatch.setattr(ladder, "ONLY_BOXES", most)
    monkeypatch.setattr(ladder, "MOST_FOR_BOXES", most)


def proof_of(X, signs, weights=None, intercept=True, effort=1.0, n_jobs=1):
    """From weights of 0, so that the proof has to find the best plane as well."""
    weights = np.ones(len(signs)) if weights is None else weights
    proof = Proof(WeightedSample(as_matrix(X), signs, weights, True), intercept)
    proof.run(Plane(0.0, np.zeros(X.shape[1])), effort, n_jobs)
    return proof


def check(written, X, signs, intercept=True):
    with decimal.localcontext(EXACT):
        check_tree(json.loads(json.dumps(written)), SignedRows(X, signs, float(intercept), False))


def degenerate_set(seed):
    """Whole numbers, with repeated rows, rows in a line, and often a dependent column."""
    rng = np.random.default_rng(seed)
    columns = rng.integers(1, 5)
    X, signs = grid_data(seed, rng.integers(2, 19 - 2 * columns), columns, rng.choice([1, 1, 2, 5]))
    if seed % 5 == 0:
        X = np.column_stack([X, X @ rng.integers(-1, 2, columns) + rng.integers(2)])
    return np.abs(X) if seed % 7 == 0 else X, signs, bool(rng.integers(3))


@pytest.mark.parametrize(
    "seeds", [range(500), pytest.param(range(500, 6000), marks=pytest.mark.slow)]
)
def test_degenerate_sets_equal_brute_force(method, seeds):
    for seed in seeds:
        X, signs, intercept = degenerate_set(seed)
        expected = brute_force(X, signs, fit_intercept=intercept)
        X = X / [1, 10, 1000][seed % 3]  # as decimals the rows stay in line, but not as floats
        proof = proof_of(X, signs, intercept=intercept)
        written = tree_writer.tree_json(proof)
        assert proof.lower_bound == written["bound"] == expected, seed
        check(written, X, signs, intercept)
        with pytest.raises(Rejected):
            check(written | {"bound": expected + 1}, X, signs, intercept)


def test_groups_of_rows_on_one_plane_equal_brute_force(monkeypatch):
    monkeypatch.setattr(groups, "FEW_OPEN", 0)
    stored = 0
    for seed in range(300):
        X, signs, intercept = degenerate_set(seed)
        proof = proof_of(X, signs, intercept=intercept)
        assert proof.lower_bound == brute_force(X, signs, fit_intercept=intercept), seed
        check(written := tree_writer.tree_json(proof), X, signs, intercept)
        if written.get("groups"):
            stored += 1
            with pytest.raises(Rejected):
                check(written | {"bound": written["bound"] + 1}, X, signs, intercept)
    assert stored > 10


def test_many_rows_with_zeros_are_proved():
    X, signs = noisy_data(6, 1500, 3, noise=0.6)
    X *= np.random.default_rng(0).random(X.shape) < 0.4
    found = fewest_errors(X, signs)
    assert found.optimal
    written = tree_writer.tree_json(found.proof)
    assert (written["bound"], bool(written["groups"])) == (found.errors, True)
    check(written, X, signs)


def test_weighted_sets_equal_brute_force(method):
    for seed in range(200):
        X, signs, intercept = degenerate_set(seed)
        rng = np.random.default_rng(seed)
        weights = rng.uniform(0.1, 5, len(X)) if seed % 2 else np.where(signs > 0, 0.7, 1 / 3)
        expected = brute_force(X, signs, np.array(list(map(Fraction, weights))), intercept)
        bound = proof_of(X, signs, weights, intercept).lower_bound
        assert expected * (1 - 1e-14) <= bound <= expected, seed


def test_rows_that_are_nearly_in_line_are_told_from_those_that_are(method):
    """Moving rows by a trillionth changes the minimum, which floats alone cannot see."""
    changed = 0
    for seed in range(60):
        X, signs = grid_data(seed, 9, 2, 1)
        moved = X * 1e12 + np.random.default_rng(seed + 1).integers(-1, 2, X.shape)
        expected = fewest_in_the_plane(moved, signs)
        proof = proof_of(moved, signs)
        assert proof.lower_bound == expected, seed
        check(tree_writer.tree_json(proof), moved, signs)
        changed += expected != brute_force(X, signs)
    assert changed > 10


def test_blame_takes_a_plane_too_fine_for_floats():
    for seed in range(40):
        X, signs = grid_data(seed, 10, 2, 1)
        moved = X * 4e15 + np.random.default_rng(seed + 1).integers(-1, 2, X.shape)
        blame = find_blame(moved, signs, 1.0)
        assert (len(blame.rows), blame.optimal) == (fewest_in_the_plane(moved, signs), True), seed


def fewest_in_the_plane(X, signs):
    """Every order in which a direction sees the points, and every cut of it, in whole numbers."""
    points, fewest = X.astype(np.int64).astype(object), len(X)
    for dx, dy in ((p - q).tolist() for p in points for q in points):
        heights = points @ np.array([-dy * 10**40 + dx, dx * 10**40 + dy], object)
        for cut in [*heights, min(heights) - 1]:
            wrong = np.count_nonzero((heights > cut) != (signs > 0))
            fewest = min(fewest, wrong, len(X) - wrong)
    return fewest


@pytest.mark.parametrize("span", [2, 1000])
def test_the_two_methods_agree_on_larger_sets(monkeypatch, span):
    for seed in range(4):
        X, signs = noisy_data(seed, 90, 4 + seed % 2)
        X, bounds = np.rint(X * span / 2), set()
        for most in (26, 0):
            monkeypatch.setattr(ladder, "ONLY_BOXES", most)
            monkeypatch.setattr(ladder, "MOST_FOR_BOXES", most)
            proof = proof_of(X, signs)
            bounds |= {proof.lower_bound, proof.unavoidable + proof.instance.cost}
        assert len(bounds) == 1


def test_a_bound_is_reported_when_the_work_runs_out(method):
    X, signs = noisy_data(0, 150, 7)
    little, enough = (fewest_errors(X, signs, effort=effort) for effort in (0.004, 10))
    assert 1 < little.lower_bound < enough.lower_bound == enough.errors
    assert (little.optimal, enough.optimal) == (False, True)


def test_the_answer_is_the_same_for_any_n_jobs(method, monkeypatch):
    monkeypatch.setattr(branching, "LEAST_SLICE", 50_000)
    X, signs = noisy_data(1, 120, 5)
    one, three = (proof_of(X, signs, effort=0.05, n_jobs=jobs) for jobs in (1, 3))
    assert one.instance.steps == three.instance.steps
    assert one.best_plane().coef.tolist() == three.best_plane().coef.tolist()


def test_ctrl_c_keeps_the_bound_so_far():
    class Impatient(progress.Listener):
        done = 0

        def task(self, title, total):
            return nullcontext(self.advance if title.startswith("Proving") else lambda _: None)

        def advance(self, work):
            self.done += work
            if self.done > 4e7:
                raise KeyboardInterrupt

    with progress.reporting_to(Impatient()):
        found = fewest_errors(*noisy_data(2, 300, 8), effort=0.1)
    assert found.interrupted
    assert not found.optimal
    assert 1 < found.lower_bound < found.errors


def test_light_rows_lost_beside_a_heavy_one_are_not_called_optimal():
    X, signs = grid_data(3, 14, 2, 3)
    weights = np.append(1e30, np.ones(13))
    found = fewest_errors(X, signs, weights)
    assert found.lower_bound <= brute_force(X, signs, weights) <= found.errors
    assert found.optimal == (found.lower_bound == found.errors)


@pytest.mark.parametrize("ties", ["mistake", "negative", "positive"])
def test_the_estimator_proves_its_count(ties):
    for seed in range(10):
        X, y = grid_data(seed, 14, 2, 2)
        model = FewestErrorsPerceptron(ties=ties).fit(sparse.csr_array(X), y)
        assert (model.lower_bound_, model.optimal_) == (brute_force(X, y), True)


@pytest.mark.parametrize(("ties", "winner"), [("negative", -1), ("positive", 1)])
def test_through_the_origin_rows_may_be_right_on_the_plane(ties, winner):
    """On this grid, whole weights up to 4 reach every line through rows and every gap between."""
    w = np.mgrid[-4:5, -4:5].reshape(2, -1)
    for seed in range(40):
        X, y = grid_data(seed, 10, 2, 2)
        X = np.abs(X) + [1, 0] * (X == 0).all(1)[:, None].repeat(2, 1) if seed % 2 else X
        fewest = (np.where(X @ w == 0, winner, np.sign(X @ w)) != y[:, None]).sum(axis=0).min()
        model = FewestErrorsPerceptron(ties=ties, fit_intercept=False).fit(X, y)
        assert model.lower_bound_ <= fewest <= model.n_errors_, seed
        assert model.optimal_ == (model.lower_bound_ == model.n_errors_)
        assert model.optimal_ or not seed % 2


def test_the_command_reports_the_bound(pla):
    X, y = grid_data(0, 14, 2, 2)
    np.savetxt("grid.txt", np.column_stack([X, y]))
    told = json.loads(pla("train", "grid.txt", "--algorithm", "fewest", "--json").stdout)
    assert (told["lower_bound"], told["optimal"]) == (brute_force(X, y), True)


def test_with_class_weights_the_bound_is_a_weight():
    X, y = noisy_data(3, 200, 2)
    model = FewestErrorsPerceptron(class_weight={-1: 0.3, 1: 2}).fit(X, y)
    weight = np.where(y > 0, 2, 0.3) @ (model.predict(X) != y)
    assert (model.lower_bound_, model.optimal_) == (pytest.approx(weight), True)


@pytest.mark.parametrize(
    ("name", "options", "effort", "fewest"),
    [
        ("uci/haberman.data", {}, 1, 66),
        ("course/hw1_18_train.dat", {}, 1, 46),
        ("uci/data_banknote_authentication.txt", {}, 1, 7),
        ("uci/breast-cancer-wisconsin.data", {"ignore": ["1"], "missing": "drop"}, 1, 11),
        ("uci/bupa.data", {}, 1, 82),
        pytest.param("uci/ionosphere.data", {}, 4, 6, marks=pytest.mark.slow),
    ],
)
def test_public_minima_are_proved(public_data, name, options, effort, fewest):
    blame = check_separability(read_dataset(public_data / name, **options)).blame(effort)
    assert (len(blame.rows), blame.lower_bound, blame.optimal) == (fewest, fewest, True)


def saved(X, y, path="proof.json"):
    verdict = check_separability(X, y)
    blame = verdict.blame()
    verdict.save(path)
    return blame


def test_verify_checks_a_small_proof(method, tmp_path):
    X, y = noisy_data(4, 60, 3, noise=2)
    blame = saved(X, y, tmp_path / "proof.json")
    found = verify(tmp_path / "proof.json", X, y)
    assert (
        found.proved[-1]
        == f"At least {len(blame.rows)} rows must be removed, so that number is optimal."
    )
    assert found.unchecked == []


def test_verify_says_what_was_too_large_to_store(pla, monkeypatch):
    monkeypatch.setattr(tree_writer, "MOST_WORK", 1e5)
    np.savetxt("noisy.txt", np.column_stack(noisy_data(4, 300, 4, noise=2)))
    told = json.loads(
        pla("check", "noisy.txt", "--blame", "--certificate", "c.json", "--json").stdout
    )
    fewest, result = told["blame"]["lower_bound"], pla("verify", "c.json", "noisy.txt")
    assert told["blame"]["optimal"]
    assert result.exit_code == 0
    assert f"Not checked: that at least {fewest} rows must be removed" in " ".join(
        result.stdout.split()
    )
    assert "is optimal" not in result.stdout


@pytest.mark.parametrize(
    "forge",
    [
        lambda tree: tree.update(bound=tree["bound"] + 1),
        lambda tree: tree.update(rows=tree["rows"][::-1], boxes=tree.get("boxes", "")[:-1]),
        lambda tree: tree.update(rows=[*tree["rows"], tree["rows"][0]]),
        lambda tree: tree.update(nodes=tree["nodes"][:-1], axes=tree.get("axes", [])[:1] * 4),
        lambda tree: tree.update(nodes=[[[0, 1]] * 60], boxes="?" * 8, stuck=[[]] * 8),
    ],
)
def test_verify_rejects_a_forged_proof(method, tmp_path, forge):
    X, y = noisy_data(4, 60, 3, noise=2)
    saved(X, y, path := tmp_path / "proof.json")
    document = json.loads(path.read_text())
    written = document["claims"][0]["blame"]["tree"]
    had_boxes = "boxes" in written
    forge(written)
    if not had_boxes:
        written.pop("boxes", None)
    path.write_text(json.dumps(document | {"seal": seal(document)}))
    assert not verify(path, X, y)


def test_a_few_wrong_labels_among_many_columns_are_proved():
    found = fewest_errors(*flipped_data(5, 2000, 20, flips=8))
    assert found.optimal
    assert found.errors <= 8
