"""Output files: their names, the early check, signals in mid-write, and spreadsheet cells."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from plakit import InputError, Perceptron
from plakit.support.files import check_name, replacing, spreadsheet_text

needs_posix = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and user ids")


@pytest.mark.parametrize(
    "words",
    [
        *(f"train a.csv --model m.{end}" for end in ["onnx", "PKL", "pt", "csv", "json.gz"]),
        "train a.csv --report r.pdf",
        "train a.csv --trace t.xlsx",
        "check a.csv --certificate c.pdf",
        "check a.csv --report r.json",
        "predict m.json a.csv --out p.json",
        "experiment a.csv --out r.tsv",
        "generate xor --out x.parquet",
        "demo --report r.png",
    ],
)
def test_a_misleading_name_is_refused_before_the_data_is_read(pla, words):
    result = pla(*words.split())
    assert result.exit_code == 2 and "suggests another format" in result.stderr
    assert os.listdir() == []


def test_python_refuses_a_misleading_name_too(tmp_path):
    with pytest.raises(InputError, match=r"is JSON.*End the name in \.json"):
        Perceptron().fit([[0], [1]], [0, 1]).save(tmp_path / "m.joblib")
    assert os.listdir(tmp_path) == []


@pytest.mark.parametrize("name", ["page", "page.v2", "page.txt", "a.pdf.HTM", "/dev/stdout"])
def test_a_name_that_promises_no_other_format_is_allowed(name):
    assert check_name(name, "html") is None


@pytest.mark.skipif(not os.path.isdir("/proc"), reason="needs a folder closed even to root")
def test_an_unwritable_output_is_found_before_the_data_is_read(pla):
    Path("a.csv").write_text("1,0\n2,1\n")
    result = pla("train", "a.csv", "--model", "m.json", "--report", "/proc/r.html")
    assert (result.exit_code, result.stdout, os.listdir()) == (2, "", ["a.csv"])
    assert "Cannot write /proc/r.html" in result.stderr


AS_A_USER = """
import os, pathlib, tempfile
from plakit.cli.outputs import InputError, check_outputs
if os.getuid() == 0:
    os.setuid(65534)
with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    os.mkdir("locked", 0o555)
    pathlib.Path("old.json").touch(0o444)
    for name in ["locked/m.json", "old.json", "new.json"]:
        try:
            check_outputs([name], [])
        except InputError as error:
            print(error)
    print(*sorted(os.listdir()))
"""


@needs_posix
def test_a_read_only_folder_or_file_is_found_early():
    assert subprocess.check_output([sys.executable, "-c", AS_A_USER], text=True).splitlines() == [
        "Cannot write locked/m.json: Permission denied.",
        "Cannot write old.json: it is read-only.",
        "locked old.json",
    ]


SIGNALLED = """
import signal, sys
from plakit.support.files import replacing
number = signal.Signals[sys.argv[1]]
signal.signal(number, eval(sys.argv[2]))
with replacing("m.json") as outer, replacing("other.json"):
    outer.write_text("new")
    signal.raise_signal(number)
"""


@needs_posix
@pytest.mark.parametrize(
    ("name", "handler", "status", "content"),
    [
        ("SIGTERM", "signal.SIG_DFL", -15, "old"),
        ("SIGHUP", "signal.SIG_DFL", -1, "old"),
        ("SIGTERM", "lambda *_: sys.exit(7)", 7, "old"),
        ("SIGHUP", "signal.SIG_IGN", 0, "new"),  # as under nohup
    ],
)
def test_a_signal_in_mid_write_leaves_no_draft(tmp_path, name, handler, status, content):
    (tmp_path / "m.json").write_text("old")
    run = subprocess.run([sys.executable, "-c", SIGNALLED, name, handler], cwd=tmp_path)
    assert (run.returncode, (tmp_path / "m.json").read_text()) == (status, content)
    assert not list(tmp_path.glob(".*"))


def test_writing_leaves_signal_handlers_as_they_were(tmp_path):
    before = signal.getsignal(signal.SIGTERM)
    with replacing(tmp_path / "a"):
        pass
    assert signal.getsignal(signal.SIGTERM) == before


@pytest.mark.parametrize("text", ["+", "-", "--", "++", "+/-", "@", "=", "- ", "-1", "+1,5e3"])
def test_signs_and_numbers_are_no_formula(text):
    assert spreadsheet_text(text) == text


@pytest.mark.parametrize("text", ["=1", "-A1", "--1", "+1+1", "@SUM(A1)", "\t=x", "-\n=1", "+/-x"])
def test_a_formula_is_marked_as_text(text):
    assert spreadsheet_text(text) == f"'{text}"


def test_the_labels_plus_and_minus_are_predicted_as_they_are(pla):
    Path("a.csv").write_text("x,label\n1,-\n2,-\n3,+\n4,+\n")
    pla("train", "a.csv", "--model", "m.json")
    assert pla("predict", "m.json", "a.csv").stdout.split() == ["prediction", "-", "-", "+", "+"]
