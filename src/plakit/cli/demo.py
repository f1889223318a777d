"""pla demo"""

from typing import TYPE_CHECKING

import click

from plakit.cli import terminal
from plakit.cli.outputs import HTML_OUTPUT, check_outputs, json_option

if TYPE_CHECKING:
    from plakit.core.trace import Trace
    from plakit.data import Dataset


@click.command("demo")
@click.option(
    "--report",
    type=HTML_OUTPUT,
    default="pla-demo.html",
    show_default=True,
    help="The page to write.",
)
@json_option
def command(report: str, as_json: bool) -> None:
    """Run PLA on 18 points, update by update.

    \b
    Example:
      pla demo --report lesson.html
    """
    from plakit.cli.train import fields, summary
    from plakit.data.example import load_example
    from plakit.learn.settings import Settings
    from plakit.visual.report import write_training_report
    from plakit.workflows.training import TrainingJob

    check_outputs([report], [])
    dataset = load_example()
    job = TrainingJob(dataset, Settings.of("pla", trace=True))
    model = job.train()
    write_training_report(report, model, dataset)
    if as_json:
        terminal.say_json(fields(model, dataset, job.review(model).evaluation), dataset)
        return
    lines = [
        "Eighteen points in the plane, each labelled y = +1 or -1. Each gets x0 = 1, and w starts",
        "at (0, 0, 0). PLA visits them in turn; where y * score <= 0, it adds y * x to w.",
        "",
        *_updates(model.fit.traces[0], dataset),
        "",
        *summary(model, job, job.review(model)),
        "",
        f"Open {report} in a browser to watch the line move.",
        "Next, try a file of your own: pla train DATA",
    ]
    terminal.say("\n".join(lines))


def _updates(trace: "Trace", dataset: "Dataset") -> list[str]:
    import numpy as np

    def vector(values: list[float]) -> str:
        return "(" + ", ".join(f"{round(value, 9):g}" for value in values) + ")"

    layout = "{:>6}  {:>4}  {:>5}  {:<14}{:>2}  {:>6}  {}"
    lines = [layout.format("update", "pass", "point", "x", "y", "score", "new w")]
    weights = trace.weights(range(len(trace) + 1))
    for t, row in enumerate(trace.rows):
        x, y = [1.0, *np.asarray(dataset.X)[row]], "+1" if dataset.codes[row] else "-1"
        score = f"{weights[t] @ x:.3g}"
        lines.append(
            layout.format(
                t + 1, trace.passes[t], row + 1, vector(x), y, score, vector(weights[t + 1])
            )
        )
    return lines
