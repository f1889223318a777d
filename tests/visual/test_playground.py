"""What `pla play` writes, and what it refuses. The other test_playground files try the page."""

from pathlib import Path

import pandas as pd
import pytest
from visual_reference import SQUARE, blobs, report_data

from plakit import InputError, play, read_dataset

GATE = [0, 0, 0, 1]


def test_it_starts_from_the_18_points(pla):
    assert "pla-play.html" in pla("play").stdout and "pla play" in pla("demo").stdout
    data = report_data(Path("pla-play.html"))
    assert len(data["example"]) == 18 and data["example"][7] == [0, 0.9, -1] and not data["own"]


def test_python_makes_the_page_that_the_command_does(pla, write_rows):
    X, y = blobs(30, 3, classes=3)
    path = write_rows(X, y)
    pla("play", path, "--features", "f1,f3", "--classes", "0,2", "--out", "command.html")
    reading = {"features": ["f1", "f3"], "classes": [0, 2]}
    frame = pd.DataFrame(X, columns=["f1", "f2", "f3"]).assign(label=y)
    for page in [
        play(path, **reading),
        play(read_dataset(path, **reading)),
        play(frame, **reading),
    ]:
        page.save("python.html")
        assert Path("python.html").read_bytes() == Path("command.html").read_bytes()
    own = report_data(Path("python.html"))["own"]
    assert own["names"] == {"columns": ["f1", "f3"], "classes": ["0", "2"]}
    assert len(own["points"]) == 20


@pytest.mark.parametrize(
    ("rows", "options", "phrases"),
    [
        (blobs(20, 3), "", ["two features", "f1, f2 and f3", "--features"]),
        (blobs(20, 1), "", ["two features", "Add a second column", "--report"]),
        (blobs(21, 2, classes=3), "", ["two classes", "--classes 0,1", "--positive 0"]),
        (blobs(21, 4, classes=3), "", ["--features", "--classes 0,1"]),
        ((SQUARE, [1] * 4), "--label label", ["two classes", "Add a row"]),
        (blobs(1001, 2), "", ["1,000 points", "1,001 rows", "--report"]),
        ((SQUARE * 1e200, GATE), "", ["line 3", "another unit"]),
        ((SQUARE, GATE), "--scale standard", ["Leave out --scale"]),
        ((SQUARE, GATE), "--poly 2", ["Leave out --poly"]),
        ((SQUARE, GATE), "--no-intercept", ["x0 = 1"]),
        ((SQUARE, GATE), "--out page.png", ["HTML"]),
    ],
)
def test_a_refusal_names_the_way_out(pla, write_rows, rows, options, phrases):
    result = pla("play", write_rows(*rows), *options.split())
    assert result.exit_code == 2 and all(phrase in result.stderr for phrase in phrases)
    assert [each.name for each in Path().iterdir()] == ["data.csv"]


def test_arrays_and_labels_are_taken_too(tmp_path):
    frame = pd.DataFrame({"id": [1, 2, 3, 4], "label": [0.5, 0, 0, 1]})
    for X, columns in [(frame, ["id", "label"]), (frame.to_numpy().tolist(), ["x1", "x2"])]:
        play(X, ["no", "yes", "no", "yes"]).save(path := tmp_path / "page.html")
        own = report_data(path)["own"]
        assert own["points"] == [[1, 0.5, -1], [2, 0, 1], [3, 0, -1], [4, 1, 1]]
        assert own["names"] == {"columns": columns, "classes": ["no", "yes"]}
    with pytest.raises(InputError, match="two features"):
        play(*blobs(10, 3))


def test_no_verdict_is_given_on_invented_numbers(pla):
    Path("gap.csv").write_text("a,b,y\n1.5,2,0\n2.5,,1\n3.5,1,0\n0.5,4,1\n")
    assert "--missing drop" in pla("play", "gap.csv").stderr
    assert pla("play", "gap.csv", "--missing", "drop").exit_code == 0


def test_a_reading_option_needs_a_file(pla):
    assert "--label says how to read a file" in pla("play", "--label", "y").stderr
    with pytest.raises(InputError, match="label="):
        play(label="y")
