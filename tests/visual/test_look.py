"""Styles, the options that all pictures share, and notebooks."""

import re
from pathlib import Path

import matplotlib.style
import numpy as np
import pytest
from matplotlib.colors import to_rgb
from matplotlib.text import Text
from PIL import Image
from visual_reference import LI_HANG, artist, blobs, words

import plakit
from plakit import InputError, Perceptron, read_dataset, train

PICTURES = ["boundary", "update", "steps", "passes", "errors", "proof"]


def figure_of(picture, model, *data, **look):
    return getattr(plakit, f"plot_{picture}")(model, *data, **look).figure


def written(figure):
    """Laid out, with the ticks' numbers left out, since those beyond the limits are not drawn."""
    figure.draw_without_rendering()
    ticks = {
        text
        for ax in figure.axes
        for axis in (ax.xaxis, ax.yaxis)
        for tick in axis.majorTicks + axis.minorTicks
        for text in tick.findobj(Text)
    }
    return [
        t
        for t in figure.findobj(Text)
        if t.get_visible() and t.get_text().strip() and t not in ticks
    ]


@pytest.mark.parametrize("picture", PICTURES)
def test_text_follows_a_dark_style_and_a_large_font(picture):
    with matplotlib.style.context(["dark_background", {"font.size": 20}]):
        figure = figure_of(picture, Perceptron(trace=True).fit(*LI_HANG), *LI_HANG)
        texts = written(figure)
    assert min(max(to_rgb(text.get_color())) for text in texts) > 0.6
    assert min(text.get_fontsize() for text in texts) > 16
    if line := artist(figure.axes[-1], "boundary"):
        assert line.get_color().tolist() == [[1, 1, 1, 1]]


@pytest.mark.filterwarnings("ignore::plakit.visual.figures.lettering.MissingFontWarning")
@pytest.mark.parametrize("picture", ["boundary", "update", "steps"])
@pytest.mark.parametrize(
    "start", ["How satisfied were you, on the whole, with the ", "西瓜的平均密度" * 4]
)
@pytest.mark.parametrize("font_size", [10, 20])
def test_long_names_stay_on_the_figure(write_rows, picture, start, font_size):
    X, y = blobs(12, 2, spread=1.5)
    labels = np.array([start + "no", start + "yes"])[y]
    dataset = read_dataset(write_rows(X, labels, [start + "price", start + "staff", "label"]))
    with matplotlib.rc_context({"font.size": font_size}):
        figure = figure_of(picture, train(dataset, "pocket", max_updates=3, trace=True), dataset)
        corners = np.vstack([text.get_window_extent().corners() for text in written(figure)])
    assert (corners >= -1).all() and (corners <= figure.bbox.size + 1).all()


@pytest.mark.parametrize("picture", PICTURES)
def test_every_picture_takes_limits_a_title_a_size_and_a_file(tmp_path, picture):
    look = {"xlim": (1, 9), "ylim": (2, 7), "title": "Cost: $5 or $6", "size": (9, 6), "dpi": 50}
    model = Perceptron(trace=True).fit(*LI_HANG)
    figure = figure_of(picture, model, *LI_HANG, path=tmp_path / "out.png", **look)
    assert {(ax.get_xlim(), ax.get_ylim()) for ax in figure.axes} == {((1, 9), (2, 7))}
    assert "Cost: $5 or $6" in words(figure) and Image.open(tmp_path / "out.png").size == (450, 300)


@pytest.mark.parametrize(
    "look",
    [
        {"xlim": (1, 1)},
        {"ylim": 3},
        {"xlim": (0, np.nan)},
        {"size": (8, 0)},
        {"dpi": "high"},
        {"speed": 0},
        {"size": (99, 99), "dpi": 999},
    ],
)
def test_a_bad_option_is_named(look):
    with pytest.raises(InputError, match=next(iter(look))):
        plakit.animate(Perceptron(trace=True).fit(*LI_HANG), *LI_HANG, **look)


def test_the_command_and_python_write_the_same_editable_svg(pla, write_rows):
    path = write_rows(*LI_HANG)
    options = (
        "--weights -3,1,1 --line widest --line goal=-4,1,1 --xlim -1,5 --title Mine --size 6,4"
    )
    pla(
        "plot",
        path,
        *options.split(),
        "--style",
        "dark_background",
        "--font-size",
        "14",
        "--out",
        "a.svg",
    )
    with matplotlib.style.context(["dark_background", {"font.size": 14}]):
        lines, look = ["widest", {"goal": [-4, 1, 1]}], {"xlim": (-1, 5), "size": (6, 4)}
        plakit.plot_boundary([-3, 1, 1], path, lines=lines, title="Mine", path="b.svg", **look)
    svg = Path("a.svg").read_text(encoding="utf-8")
    assert svg == Path("b.svg").read_text(encoding="utf-8")
    assert {"Mine", "goal", "−3 + f1 + f2 = 0"} <= set(re.findall(">([^<]*)</text>", svg))


def test_an_animation_takes_a_speed_and_a_size(pla, write_rows):
    pla(
        "plot",
        write_rows(*LI_HANG),
        "--out",
        "run.gif",
        "--speed",
        "4",
        "--size",
        "6,4",
        "--dpi",
        "50",
    )
    with Image.open("run.gif") as animation:
        assert (animation.n_frames, animation.info["duration"], animation.size) == (
            8,
            250,
            (300, 200),
        )


def test_a_notebook_shows_each_picture_once():
    nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
    setup = (
        "from plakit import *\nX, y = [[3, 3], [4, 3], [1, 1]], [1, 1, -1]\n"
        "model = Perceptron(trace=True).fit(X, y)"
    )
    cells = [
        "plot_steps(model, X, y, steps=2)",
        "figure = plot_steps(model, X, y, steps=2)",
        "figure",
        "display(plot_update(model, X, y))",
        "plot_boundary(model, X, y)",
        "import matplotlib.pyplot as plt\nplot_steps(model, X, y, ax=plt.subplots(1, 2)[1])",
        "plot_experiment(run_experiment(X, y, runs=3))",
        "animate(model, X, y, steps=2)",
    ]
    notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, [setup, *cells])])
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("MPLBACKEND", raising=False)
        nbclient.NotebookClient(notebook).execute()
    for cell in notebook.cells[1:]:
        shown = [output.get("data", {}) for output in cell.outputs]
        pictures = sum("image/png" in each or "<img" in each.get("text/html", "") for each in shown)
        assert pictures == 1, cell.source
