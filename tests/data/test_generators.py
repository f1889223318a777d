import numpy as np
import pytest

from plakit import InputError
from plakit.cli.generate import KIND
from plakit.data import read_dataset
from plakit.data.generators import KINDS, generate


def margins(X, y, target):
    intercept, coef = target
    return y * (X @ coef + intercept) / np.linalg.norm(coef)


def test_linear_data_has_its_margin_and_its_noise():
    sample = generate("linear", 1000, features=7, margin=0.25, noise=0.1, seed=3)
    found = margins(sample.X, sample.y, sample.target)
    assert (found < 0).sum() == 100
    assert 0.25 <= np.abs(found).min() < 0.26
    assert margins(*sample.fresh(500), sample.target).min() >= 0.25
    assert (margins(*sample.fresh(500, noisy=True), sample.target) < 0).sum() == 50


def test_only_the_two_point_line_keeps_one_class_samples():
    def one_class(kind):
        samples = [generate(kind, 4, seed=seed) for seed in range(200)]
        assert all(margins(s.X, s.y, s.target).min() > 0 for s in samples)
        return sum(len(set(sample.y)) == 1 for sample in samples)

    assert one_class("linear") == 0 < one_class("line")


def test_semicircles():
    sample = generate("semicircles", 2000)
    assert 2.5 <= margins(sample.X, sample.y, sample.target).min() < 2.6
    for label, centre in [(-1, (0, 2.5)), (1, (12.5, -2.5))]:
        distances = np.linalg.norm(sample.X[sample.y == label] - centre, axis=1)
        assert len(distances) == 1000
        assert 10 <= distances.min() < distances.max() <= 15
    assert generate("semicircles", separation=-5).target is None


def test_xor():
    sample = generate("xor", 40, features=3, margin=0.2)
    assert (sample.y == -np.sign(sample.X[:, 0] * sample.X[:, 1])).all()
    assert np.abs(sample.X[:, :2]).min() >= 0.2
    assert (sample.y.sum(), sample.target) == (0, None)


@pytest.mark.parametrize(
    "settings",
    [{"rows": 0}, {"noise": 2}, {"margin": -1}, {"margin": np.nan}, {"radius": 1}, {"features": 0}],
)
def test_impossible_settings(settings):
    with pytest.raises(InputError):
        generate("linear", **settings)


@pytest.mark.parametrize("kind", KINDS)
def test_the_command_writes_what_python_draws(pla, kind):
    assert list(KIND.choices) == list(KINDS)
    assert pla("generate", kind, "--out", "made.csv", "--seed", 5, "--noise", 0.1).exit_code == 0
    dataset, sample = read_dataset("made.csv"), generate(kind, seed=5, noise=0.1)
    assert (dataset.X.tolist(), dataset.y.tolist()) == (sample.X.tolist(), sample.y.tolist())


def test_the_command_writes_long_files_in_blocks(pla):
    lines = pla("generate", "linear", "--rows", 2500, "--features", 100).stdout.splitlines()
    assert len(set(lines)) == 2501
    assert pla("generate", "xor", "--out", "made.parquet").exit_code == 2
