"""Results as text, and as HTML in a notebook."""

from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from IPython.lib.pretty import pretty

from plakit import load_model, run_experiment, train
from plakit.learn.algorithms import ALGORITHMS
from plakit.support.display import Displayed, TextTable


class Result(Displayed):
    def _blocks(self):
        return ["<b>$1 & $2</b>", TextTable(["名前", "n"], [["<i>\n", "1"], ["\x1b", "-20"]])]


def test_text_is_aligned_and_cannot_act_on_the_terminal():
    assert str(Result()).splitlines()[1:] == ["名前     n", r"<i>\n    1", r"\x1b   -20"]


def test_in_html_text_stays_text():
    page = ElementTree.fromstring(Result()._repr_html_())
    assert page.find("p").text == "<b>$1 & $2</b>"
    assert [cell.text for cell in page.iter("td")] == [r"<i>\n", "1", r"\x1b", "-20"]


def cells(result):
    page = ElementTree.fromstring(result._repr_html_())
    return [[cell.text for cell in row] for row in page.iter("tr")]


def test_a_model_shows_its_weights_in_the_files_own_terms():
    data = pd.DataFrame({"<age>": [1, 2, 3, 4], "y": ["no", "no", "yes", "yes"]})
    model = train(data, "pla")
    assert cells(model) == [["term", "weight"], ["intercept", "-7"], ["<age>", "3"]]
    assert "25 updates" in str(model) and "yes where the score is above 0" in str(model)
    assert pretty(model) == str(model) != repr(model)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_model_shows_the_same_after_it_is_stored(algorithm, tmp_path):
    X = np.random.default_rng(0).integers(2, size=(40, 25))
    model = train(pd.DataFrame(X).assign(y=np.arange(40) % 3), algorithm, label=26)
    model.save(tmp_path / "model.json")
    assert load_model(tmp_path / "model.json")._repr_html_() == model._repr_html_()
    assert ("first 60 of 75 weights" in str(model)) == model.is_linear


def test_an_experiment_shows_its_statistics_and_has_a_frame():
    experiment = run_experiment([[1], [2], [3], [4]], [0, 0, 1, 1], runs=5, order="cyclic")
    assert cells(experiment)[1] == ["updates", "25", "25", "0", "0", "25", "25"]
    frame = experiment.to_frame()
    assert frame["updates"].tolist() == [25] * 5 and "test_error_rate" not in frame
