"""pla demo"""

import click

from plakit.cli import terminal
from plakit.cli.outputs import HTML_OUTPUT, check_outputs, json_option


@click.command("demo")
@click.option(
    "--report",
    type=HTML_OUTPUT,
    default="pla-demo.html",
    show_default=True,
    help="The .html file to write.",
)
@json_option
def command(report: str, as_json: bool) -> None:
    """Show how the perceptron learns, on 18 example points.

    It prints each update of the Perceptron Learning Algorithm (PLA), and writes a web page on
    which you can watch the line move.

    \b
    Example:
      pla demo --report lesson.html
    """
    from plakit.cli.train import fields, summary
    from plakit.data.example import load_example
    from plakit.learn.settings import Settings
    from plakit.support.display import as_text
    from plakit.text.step_columns import for_reading
    from plakit.visual.report import write_training_report
    from plakit.workflows.step_tables import steps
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
        "The Perceptron Learning Algorithm (PLA) looks for a line between two classes of points.",
        "Here are 18 points x = (1, x1, x2), each with a label y = +1 or -1. The weights w start",
        "at (0, 0, 0), and the score of a point is w . x. PLA visits the points in order, and one",
        "visit to all of them is a pass (epoch). If y * score <= 0, the point is a mistake, and",
        "PLA adds y * x to w. That is an update.",
        "",
        as_text([for_reading(steps(dataset))]),
        "",
        *summary(model, job, job.review(model)),
        "",
        f"Open {report} in a browser to watch the line move.",
        "To place the points yourself, run: pla play",
        "For this table on a file of your own, run: pla steps DATA",
        "To learn a model from a file, run: pla train DATA",
    ]
    terminal.say("\n".join(lines))
