import os
from pathlib import Path

import pytest
from visual_reference import SQUARE, blobs

OPENINGS = {"png": b"\x89PNG", "svg": b"<?xml", "pdf": b"%PDF", "gif": b"GIF89a"}


@pytest.mark.parametrize(
    ("suffix", "picture"),
    [("png", "boundary"), ("svg", "errors"), ("pdf", "proof"), ("gif", "steps"), ("svg", "steps")],
)
def test_each_picture_is_written_and_repeats(pla, write_rows, suffix, picture):
    path, written = write_rows([[1, 0], [-1, 0]], [1, -1]), []
    for name in "ab":
        assert pla("plot", path, "--picture", picture, "--out", f"{name}.{suffix}").exit_code == 0
        written.append(Path(f"{name}.{suffix}").read_bytes())
    assert written[0].startswith(OPENINGS[suffix]) and written[0] == written[1]


def test_a_saved_model_is_drawn_on_rows_with_or_without_labels(pla, write_rows):
    path = write_rows(SQUARE, [0, 0, 0, 1])
    pla("train", path, "--scale", "standard", "--model", "model.json")
    Path("new.csv").write_text("f1,f2\n0.5,2\n3,1\n")
    for data, title in [(path, "0 of 4 rows wrong"), ("new.csv", "no labels")]:
        assert pla("plot", data, "--model", "model.json", "--out", "out.svg").exit_code == 0
        assert title in Path("out.svg").read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--out x.jpg", ".png, .svg"),
        ("--out x.gif --picture errors", "only show the steps"),
        ("--out x.png --steps 4", "--picture steps"),
        ("--out x.png --speed 2", "is a .gif file"),
        ("--out x.png --xlim 1", "--xlim must be two different numbers"),
        ("--out x.png --ylim a,b", "numbers with commas"),
        ("--out x.png --style nope", "dark_background"),
        ("--out x.png --picture errors --line widest", "--picture boundary, data or steps"),
        ("--out x.gif --weights 1,2,3", "--start"),
        ("--out x.png --weights 1,2,3 --eta 2", "Nothing is trained"),
        ("--out x.png --update 99999 --algorithm pla", "no update 99999"),
        ("--out x.png --test data.csv", "--picture errors"),
        ("--out x.gif --model m.json", "does not hold its updates"),
        ("--out x.png --model m.json --poly 2", "already trained"),
        ("--out x.png --picture proof --algorithm pla", "not separable"),
    ],
)
def test_misuse_gets_one_message_and_no_file(pla, write_rows, options, message):
    result = pla("plot", write_rows(SQUARE, [0, 1, 1, 0]), *options.split())
    assert result.exit_code == 2 and message in result.stderr
    assert os.listdir() == ["data.csv"]


@pytest.mark.parametrize(
    "options", ["--algorithm kernel", "--algorithm averaged", "--order cyclic"]
)
@pytest.mark.parametrize("classes", [2, 3])
def test_an_experiment_is_drawn(pla, write_rows, options, classes):
    path = write_rows(*blobs(30, 2, classes))
    assert pla("experiment", path, "--runs", 2, "--plot", "e.svg", *options.split()).exit_code == 0
    assert "first 2 runs" in Path("e.svg").read_text()
