"""`pla steps`, and the files that it writes."""

import csv
import json
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from plakit import steps

AND = "x1,x2,y\n0,0,0\n0,1,0\n1,0,0\n1,1,1\n"
ODD_LABELS = ["=1+1", r"\end{x} 5% a_b^~", "[猫] é--$x$", "<b>|*&amp;*#"]


@pytest.fixture
def odd_table():
    return steps([[1, 0], [0, 1], [-1, 0], [0, -1]], ODD_LABELS, multiclass="joint")


def test_both_doors_print_the_same_table(pla):
    Path("and.csv").write_text(AND)
    result = pla("steps", "and.csv", "--eta", 0.1, "--x0", -1)
    assert result.exit_code == 0 and str(steps("and.csv", eta0=0.1, x0=-1)) in result.stdout
    assert "In the end, w = (0.4, 0.3, 0.2).\nThe line is -0.4 + 0.3*x1" in result.stdout
    trained = pla("train", "and.csv", "--algorithm", "pla", "--x0", -1)
    assert "The weight of x0 = -1 is w0 = 4." in trained.stdout


def test_json_holds_exact_strings(pla):
    found = json.loads(pla("steps", "-", "--eta", 0.1, "--dual", "--json", stdin=AND).stdout)
    assert (found["updates"], found["passes"], found["label"]) == (18, 9, "y")
    assert found["weights"] == ["-0.4", "0.3", "0.2"] and found["exact"]
    assert found["alpha"] == ["0.2", "0.5", "0.4", "0.7"] and found["gram"][3] == [*"0112"]
    assert len(found["steps"]) == 19 and found["steps"][2]["score"] == "-0.1"


def test_the_status_says_whether_the_run_ended_as_asked(pla):
    xor = "0,0,0\n0,1,1\n1,0,1\n1,1,0\n"
    assert pla("steps", "-", stdin=xor).exit_code == 1
    assert pla("steps", "-", "--epochs", 1, stdin=AND).exit_code == 0
    diverged = pla("steps", "-", "--algorithm", "adaline", "--eta", 3, "--epochs", 9, stdin=AND)
    assert diverged.exit_code == 1 and "Use a smaller one" in diverged.stdout


def test_a_class_with_no_row_can_be_named_for_piped_data(pla):
    result = pla("steps", "-", "--classes", "a,b,c", "--json", stdin="1,2,a\n2,1,c\n")
    assert json.loads(result.stdout)["weights"][1] == ["-1", "-1", "-2"]


def test_a_refusal_writes_nothing(pla):
    result = pla("steps", "-", "--out", "table.docx", stdin=AND)
    assert result.exit_code == 2 and ".csv, .md or .tex" in result.stderr
    assert not list(Path().iterdir())


def test_csv_has_one_number_a_cell(pla, odd_table):
    pla("steps", "-", "--eta", 0.1, "--out", "table.csv", stdin=AND)
    assert Path("table.csv").read_text().splitlines()[:3] == [
        "update,pass,point,x0,x1,x2,y,score,prediction,w0,w1,w2",
        "0,,,,,,,,,0,0,0",
        "1,1,1,1,0,0,-1,0,0,-0.1,0,0",
    ]
    odd_table.save("odd.csv")
    rows = list(csv.DictReader(Path("odd.csv").read_text("utf-8").splitlines()))
    assert [row["y"] for row in rows[1:5]] == ["'=1+1", *ODD_LABELS[1:]]


@pytest.mark.parametrize("multiclass", ["joint", "ovr"])
def test_markdown_renders_with_labels_as_text(tmp_path, multiclass):
    table = steps([[1, 0], [0, 1], [-1, 0], [0, -1]], ODD_LABELS, multiclass=multiclass)
    table.save(tmp_path / "table.md")
    html = (
        MarkdownIt("commonmark").enable("table").render((tmp_path / "table.md").read_text("utf-8"))
    )
    page = ElementTree.fromstring(f"<div>{html}</div>")
    assert {tag.tag for tag in page.iter()} == {
        *["div", "p", "table", "thead", "tbody", "tr", "th", "td"]
    }
    assert {*ODD_LABELS} <= {cell.text for cell in page.iter("td")}
    assert len(page.findall(".//tbody/tr")) == len(table.to_frame())


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="LaTeX is not installed")
def test_latex_compiles_and_fits_its_page(tmp_path, odd_table):
    for table in (
        odd_table,
        steps([[30], [31]], [0, 1], max_updates=80, eta0=0.1, dual=True, float=True),
    ):
        table.save(tmp_path / "table.tex")
        command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "table.tex"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, errors="replace")
        assert done.returncode == 0 and "Overfull" not in done.stdout, done.stdout


def test_a_table_does_not_load_the_compiler():
    code = "import plakit, sys; print(plakit.steps([1, 2], [0, 1], dual=True, float=True)); "
    subprocess.run([sys.executable, "-c", code + "assert 'numba' not in sys.modules"], check=True)
