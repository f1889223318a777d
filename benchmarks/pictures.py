"""Pictures and reports, on a thousand rows and on a million.

The rows are Gaussian, with 5% of the labels flipped, and the model is a traced pocket of 300
updates. A picture is timed from the fitted estimator and its arrays to a PNG in memory, so it
includes checking every row, counting the errors and finding a witness. The peer, mlxtend's
`plot_decision_regions`, is timed on two features and the thousand rows. A report is timed from
the trained model to the written file.
"""

import io
import tempfile
from functools import partial
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from benchmarks.harness import Result, linear_data, public_file, race
from plakit import PocketPerceptron, read_dataset
from plakit.learn.settings import Settings
from plakit.visual import plot_boundary, plot_errors, plot_passes, plot_update
from plakit.visual.report import write_training_report
from plakit.workflows.training import TrainingJob

POCKET = {"max_updates": 300, "trace": True}


def drawing(plot, rows, columns):
    X, y = linear_data(rows, columns, noise=0.05)
    model = PocketPerceptron(**POCKET).fit(X, y)

    def draw():
        figure = Figure((8, 5), layout="constrained")
        plot(model, X, y, ax=figure.add_subplot())
        figure.savefig(io.BytesIO(), format="png", dpi=150)

    return draw


def mlxtend_regions(model, X, y, ax):
    from mlxtend.plotting import plot_decision_regions

    plot_decision_regions(X, y, model, ax=ax)


def report(case, dataset, settings, folder):
    model, path = TrainingJob(dataset, settings).train(), folder / "report.html"
    (seconds,) = race(partial(write_training_report, path, model, dataset), rounds=3)
    return Result("Report", case, seconds, note=f"{path.stat().st_size / 1e6:.2f} MB")


def run():
    matplotlib.use("agg")
    ours, peer = race(drawing(plot_boundary, 1000, 2), drawing(mlxtend_regions, 1000, 2))
    yield Result("Picture", "boundary, 1,000 x 2", ours, {"mlxtend": peer})
    for name, plot, columns in [
        ("boundary", plot_boundary, 2),
        ("boundary", plot_boundary, 20),
        ("errors", plot_errors, 20),
        ("passes", plot_passes, 20),
        ("update", plot_update, 20),
    ]:
        many, few = race(drawing(plot, 1_000_000, columns), drawing(plot, 1000, columns))
        note = f"{many / few:.2f} times as long as 1,000 rows"
        yield Result("Large picture", f"{name}, 1,000,000 x {columns}", many, note=note)

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if sonar := public_file("uci/sonar.all-data"):
            settings = Settings.of("pla", max_iter=300_000, trace=True)
            yield report("sonar, PLA to convergence", read_dataset(sonar), settings, folder)
        for columns in (2, 20):
            X, y = linear_data(1_000_000, columns, noise=0.05)
            np.savez(folder / "rows.npz", X=X, y=y)
            dataset, settings = read_dataset(folder / "rows.npz"), Settings.of("pocket", **POCKET)
            yield report(f"pocket, 1,000,000 x {columns}", dataset, settings, folder)
