"""What a report holds. test_report_in_browser.py tries it in browsers."""

import json
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
from visual_reference import SQUARE, blobs, report_data

from plakit import InputError, check_separability, read_dataset, write_check_report
from plakit.visual.report import sections


def text_of(path):
    parts = []
    parser = HTMLParser()
    parser.handle_data = parts.append
    parser.feed(
        Path(path).read_text(encoding="utf-8").partition("<main>")[2].partition("</main>")[0]
    )
    return " ".join(parts)


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_the_demo_writes_its_report_without_heavy_libraries(tmp_path, options):
    command = [sys.executable, "-X", "importtime", "-m", "plakit", "demo", *options]
    imports = subprocess.run(
        command, cwd=tmp_path, capture_output=True, text=True, check=True
    ).stderr
    loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "numpy" in loaded and not loaded & {"numba", "pandas", "matplotlib", "sklearn"}
    assert "PLA converged after 4 updates" in text_of(tmp_path / "pla-demo.html")


@pytest.mark.parametrize(
    ("columns", "classes", "options", "phrase"),
    [
        (2, 2, "", "margin perceptron"),
        (2, 4, "", "margin perceptron"),
        (2, 2, "--algorithm fewest --effort 0.01", "Fewest errors found"),
        (1, 2, "--algorithm pocket --max-updates 30 --test data.csv", "test rows wrong"),
        (2, 2, "--algorithm pla --max-passes 2 --poly 2 --scale standard", "did not converge"),
        (4, 2, "--algorithm averaged --scale unit --class-weight balanced", "scaled units"),
        (4, 2, "--algorithm pla --no-intercept --max-updates 0", "through the origin"),
        (2, 3, "--algorithm kernel --voting vote --max-passes 2 --test data.csv", "weighs rows"),
        (3, 3, "--algorithm kernel --multiclass joint --max-passes 2", "projection"),
        (2, 4, "--algorithm pla --multiclass joint --max-passes 2 --eta 0.5", "highest score"),
        (3, 14, "--algorithm pocket --max-updates 5 --init least-squares", "2 more, not shown"),
    ],
)
def test_a_report_ends_on_the_model_that_was_trained(
    pla, write_rows, columns, classes, options, phrase
):
    path = write_rows(*blobs(56, columns, classes, spread=5))
    errors = json.loads(
        pla("train", path, "--json", "--report", "r.html", *options.split()).stdout
    )["errors"]
    data = report_data(Path("r.html"))
    last = (data["overview"] or data["runs"][0]["player"])["frames"][-1]
    assert int(last["wrong"], 16).bit_count() == errors
    assert phrase in text_of("r.html")


@pytest.mark.parametrize(
    ("labels", "options", "phrases"),
    [
        ([0, 0, 0, 1], [], ["Separable", "Why PLA must stop"]),
        ([0, 1, 1, 0], [], ["Not separable", "1/2", "--blame"]),
        ([0, 1, 1, 0], ["--blame"], ["The rows to blame", "Remove 1 row"]),
        ([0, 1, 1, 2], [], ["2 of 3 classes can be split"]),
        ([0, 1, 1, 0], ["--work-limit", "1"], ["Undecided"]),
    ],
)
def test_a_check_report_gives_the_verdict(pla, write_rows, labels, options, phrases):
    pla("check", write_rows(SQUARE, labels), "--report", "r.html", *options)
    assert all(phrase in text_of("r.html") for phrase in phrases)


@pytest.mark.parametrize("size", [1e-200, 1e200])
@pytest.mark.parametrize("labels", [[0, 0, 0, 1], [0, 1, 1, 0]])
def test_extreme_numbers_keep_their_verdict_and_report(pla, write_rows, size, labels):
    result = pla("check", write_rows(SQUARE * size, labels), "--report", "r.html")
    assert result.exit_code == labels[1]
    assert len(report_data(Path("r.html"))["runs"][0]["player"]["codes"]) == 4


def test_sparse_and_one_hot_files(pla):
    Path("wide.svm").write_text("1 1:1 500000:2\n-1 2:1 7:3\n1 9:1\n-1 2:2\n")
    Path("words.csv").write_text(
        "sky,wind,go\nsun,low,yes\nrain,low,no\nsun,high,yes\nfog,low,no\n"
    )
    for name, column in [("wide.svm", "500000"), ("words.csv", "sky=sun")]:
        assert pla("train", name, "--report", "r.html").exit_code == 0
        assert column in text_of("r.html") and "projection" in text_of("r.html")
        assert pla("plot", name, "--out", "out.png").exit_code == 0


def test_sonars_millions_of_updates_fit_in_a_small_report(pla, public_data):
    sonar = public_data / "uci/sonar.all-data"
    pla("train", sonar, "--algorithm", "pla", "--max-passes", 300_000, "--report", "r.html")
    assert Path("r.html").stat().st_size < 3e6
    assert "of 2,729,231 updates" in text_of("r.html")


def test_many_rows_are_thinned_and_the_page_says_so(pla):
    X, y = blobs(1_000_000, 3, spread=3)
    np.savez("big.npz", X=X, y=y)
    pla("train", "big.npz", "--algorithm", "pocket", "--max-updates", 300, "--report", "r.html")
    assert Path("r.html").stat().st_size < 3e6
    assert "of 1,000,000 rows." in text_of("r.html") and "Estimated on" in text_of("r.html")


def test_ragged_regions_cost_steps_and_not_size(pla, write_rows, monkeypatch):
    monkeypatch.setattr(sections, "PLAYER_BYTES", 200_000)
    path = write_rows(*blobs(200, 2, spread=20))
    pla("train", path, "--algorithm", "kernel", "--gamma", 0.1, "--report", "r.html")
    assert Path("r.html").stat().st_size < 280_000
    assert len(report_data(Path("r.html"))["runs"][0]["player"]["frames"]) > 2


@pytest.mark.parametrize("labels", [[0, 0, 0, 1], [0, 1, 1, 0], [0, 1, 2, 0]])
def test_python_writes_the_check_report_that_the_command_does(pla, write_rows, labels):
    path = write_rows(SQUARE, labels)
    pla("check", path, "--blame", "--report", "command.html")
    verdict = check_separability(read_dataset(path))
    if not verdict.separable:
        verdict.blame()
    write_check_report("python.html", verdict)
    assert report_data(Path("python.html")) == report_data(Path("command.html"))
    assert ("rows to blame" in text_of("python.html")) == (not verdict.separable)


def test_a_check_report_on_arrays_is_refused(tmp_path):
    with pytest.raises(InputError, match="read_dataset"):
        write_check_report(tmp_path / "r.html", check_separability(SQUARE, [0, 0, 0, 1]))
