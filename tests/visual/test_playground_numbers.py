"""The page's own PLA and its own verdict, against the library's, in real browsers."""

import csv
import itertools
import math
import shlex
from pathlib import Path

import numpy as np
import pytest

from plakit import Perceptron, PocketPerceptron, check_separability, play

RUN = """(sets) => sets.map(([points, settings]) => {
  const run = new Run(points, signedVectors(points), settings);
  const updates = run.updates.slice(1);
  return {
    rows: updates.map((update) => update.point),
    passes: updates.map((update) => update.pass),
    weights: updates.map((update) => update.w),
    result: updateAt(run, run.total + 1).w,
    passCount: run.passes,
  };
})"""
DECIDE = """(sets) => sets.map((points) => {
  const verdict = decide(points, signedVectors(points));
  return { ...verdict, bound: Number(verdict.bound) };
})"""


@pytest.fixture
def page(browser, tmp_path):
    play().save(tmp_path / "play.html")
    return browser.open(tmp_path / "play.html")


def point_set(seed):
    """Small grids give many ties, repeats and rows in line; the others have all 17 digits."""
    rng = np.random.default_rng(seed)
    count = rng.integers(2, [6, 12, 60][seed % 3])
    X = rng.normal(size=(count, 2)) * 2
    X = [X.round(), (X / 4).round(1), X.round(1), X][seed % 4]
    y = np.where(X @ rng.normal(size=2) + rng.normal(size=count) * (seed % 5 < 2) * 3 > 0.2, 1, -1)
    y[0] = -y[1] if len(set(y)) == 1 else y[0]
    return X, y


def points_of(X, y):
    return np.column_stack([X, y]).tolist()


def test_every_choice_makes_the_librarys_updates_bit_for_bit(page):
    choices = page.call("() => CHOICES")
    names = ["algorithm", "order", "ties", "step"]
    cases = []
    for seed, values in enumerate(itertools.product(*map(choices.get, names))):
        settings = dict(zip(names, values, strict=True)) | {"seed": seed % 10, "budget": 50}
        cases += [(point_set(2 * seed + k), settings) for k in range(2)]
    runs = page.call(RUN, [[points_of(*rows), settings] for rows, settings in cases])

    for (rows, settings), run in zip(cases, runs, strict=True):
        model = {"pla": Perceptron, "pocket": PocketPerceptron}[settings["algorithm"]](
            order=settings["order"],
            ties=settings["ties"],
            eta0=settings["step"],
            random_state=settings["seed"],
            max_updates=settings["budget"],
            trace=True,
        )
        trace = model.fit(*rows).to_model().fit.traces[0]
        assert run["rows"] == trace.rows.tolist() and run["passes"] == trace.passes.tolist()
        assert run["weights"] == trace.weights().tolist() and run["passCount"] == model.n_iter_
        assert run["result"] == [*model.intercept_, *model.coef_[0]]


def test_the_verdict_and_the_bound_are_the_librarys(page):
    sets = [point_set(seed) for seed in range(200)]
    # In line as decimals but not as floats; a gap in the last digit; and far from the origin.
    sets += [([[0.1, 0.3], [0.2, 0.6], [0.3, 0.9]], [1, -1, 1])]
    sets += [([[0.1, 0.3], [0.2, 0.6000000000000001], [0.3, 0.9]], [1, -1, 1])]
    sets += [([[1.7e9 + k, k % 2] for k in range(4)], [-1, -1, 1, 1])]
    sets += [([[1e-50, 0], [0, 1e50], [0, 0]], [1, 1, -1])]
    verdicts = page.call(DECIDE, [points_of(X, y) for X, y in sets])
    assert [each["isSeparable"] for each in verdicts[-4:]] == [False, True, True, True]
    assert 30 < sum(not each["isSeparable"] for each in verdicts) < 170

    for (X, y), own in zip(sets[:-4], verdicts, strict=False):
        verdict, corners = check_separability(X, y), own["corners"]
        assert own["isSeparable"] == verdict.separable
        if verdict.separable:
            assert [own["radius"], own["margin"]] == pytest.approx([verdict.radius, verdict.margin])
            assert own["bound"] == pytest.approx(math.floor(verdict.mistake_bound), 1e-6, abs=1)
        else:
            assert len(corners) <= 4 and not check_separability(X[corners], y[corners]).separable


def test_covers_count_of_separable_labellings(page):
    parabola = [[k / 10, k * k / 100] for k in range(10)]
    sets = [points_of(parabola, y) for y in itertools.product([-1, 1], repeat=10)]
    assert sum(each["isSeparable"] for each in page.call(DECIDE, sets)) == 92


@pytest.mark.parametrize(
    ("points", "settings"),
    [
        ("and", {"step": 0.1, "ties": "positive"}),
        ("xor", {"algorithm": "pocket", "order": "random", "seed": 3, "budget": 50}),
        ("thin", {"order": "first-mistake", "step": 0.2}),
        ("noise", {"order": "shuffle", "ties": "negative", "budget": 200}),
        # These could be taken for row numbers, a constant, a label, or powers of ten in a sheet.
        ("*".join(f"{k}_7_{'np'[k > 15]}" for k in range(1, 31)), {"order": "random-cycle"}),
        ("0_0_p*0_0_n", {"budget": 10}),
        ("1e-7_1_p*2e%2B21_0_n*0.30000000000000004_1_n", {"budget": 10}),
    ],
)
def test_the_shown_command_repeats_the_run_on_the_saved_file(page, pla, points, settings):
    if "_" in points:
        page.open("play.html", link=f"#count={points.count('*') + 1}&points={points}")
    else:
        page.click(f"[data-preset={points}]")
    for name, value in settings.items():
        page.select(name, value)
    Path("points.csv").write_bytes(page.download("#save", "points.csv").read_bytes())
    program, *command = shlex.split(page.text("#command code"))
    assert program == "pla" and pla(*command, "--trace", "trace.csv").exit_code in (0, 1)

    with open("trace.csv") as stream:
        updates = [
            [int(row["line"]) - 2, [float(row[name]) for name in ["intercept", "x1", "x2"]]]
            for row in csv.DictReader(stream)
        ]
    assert updates and updates == page.call(
        "() => shown.run.updates.slice(1).map((u) => [u.point, u.w])"
    )
