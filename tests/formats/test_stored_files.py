"""Files that a release wrote must open, whole, in every later one. Add to them; never edit them."""

import csv
from pathlib import Path

import numpy as np
import pytest

from plakit import load_model

VERSION_1 = Path(__file__).parent / "version-1"
# Version 1 chose other roles for these files than today's rules do.
READ_DIFFERENTLY = ["doses", "customers", "letters", "bare", "quotes", "words"]


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("auto", "seeds.csv"),
        ("pla", "pumps.csv"),
        ("pocket", "trial.csv"),
        ("averaged", "sparse.svm"),
        ("kernel", "pumps.csv"),
        ("voted", "sparse.svm"),
        *((name, f"{name}.csv") for name in READ_DIFFERENTLY),
    ],
)
def test_a_model_scores_as_it_did(pla, name, data):
    shown = pla("predict", VERSION_1 / f"model-{name}.json", VERSION_1 / data, "--scores").stdout
    stored = (VERSION_1 / f"scores-{name}.csv").read_text()
    found, expected = (np.array(list(csv.reader(text.splitlines()))) for text in (shown, stored))
    assert found[:, 0].tolist() == expected[:, 0].tolist()
    np.testing.assert_allclose(found[1:, 1:].astype(float), expected[1:, 1:].astype(float), 1e-12)


def test_a_mean_can_still_be_trained_further():
    model = load_model(VERSION_1 / "model-averaged.json")
    visits = model.fit.states[0].visits
    assert model.partial_fit([[1, 0, 2]], ["a"]).fit.states[0].visits == visits + 1 > 6


@pytest.mark.parametrize("name", ["pumps", "trial", "seeds", *READ_DIFFERENTLY])
def test_a_certificate_verifies(pla, name):
    result = pla("verify", VERSION_1 / f"certificate-{name}.json", VERSION_1 / f"{name}.csv")
    assert result.exit_code == 0, result.output
