import numpy as np
import pytest

from plakit.visual.short_names import told_apart, width_of, wrapped


@pytest.mark.parametrize("most", [10, 16, 40])
def test_cut_names_fit_and_stay_different(most):
    rng, words = np.random.default_rng(0), ["How satisfied were you ", "西瓜的平均密度", "a", "b_"]
    for _ in range(200):
        names = ["".join(rng.choice(words, rng.integers(1, 7))) for _ in range(8)]
        short = told_apart(names, most)
        assert len(set(short)) == len(set(names)) and max(map(width_of, short)) <= most


def test_wrapping_loses_no_letter():
    text = "西瓜的含糖率（百分比） measured three times at_the_very_centre_of_the_fruit"
    lines = wrapped(text, 11).split("\n")
    assert max(map(width_of, lines)) <= 11
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")
