import json
import subprocess
import sys
from pathlib import Path

import pytest

A = "dose,ill\n1,no\n2,no\n3,yes\n4,yes\n"
XOR = "a,b,y\n0,0,off\n0,1,on\n1,0,on\n1,1,off\n"


@pytest.fixture
def check(pla):
    def run(text, *options):
        Path("data.csv").write_text(text)
        return pla("check", "data.csv", *options)

    return run


def test_separable(check):
    result = check(A)
    assert result.exit_code == 0
    for words in (
        'The "yes" rows are those where -5 + 2*dose > 0',
        'Column dose alone separates the classes: every "yes" row has 3 or more',
        "rho = 0.1856953",
        "lines 3 and 4",
        "within 493 updates",
    ):
        assert words in result.stdout


def test_json(check):
    fields = json.loads(check(A, "--json").stdout)
    assert (fields["rows"], fields["features"], fields["kind"]) == (4, 1, "complete")
    assert fields["mistake_bound"] == pytest.approx(493)
    assert [fields["intercept"], *fields["coef"]] == pytest.approx([-5, 2])
    assert fields["witness_lines"] is None
    fields = json.loads(check(XOR, "--json").stdout)
    assert (fields["separable"], fields["margin"]) == (False, None)
    assert fields["witness_lines"] == [2, 3, 4, 5]


def test_a_witness_is_told_as_a_convex_combination(check):
    result = check(XOR)
    assert result.exit_code == 1
    assert (
        '(0.5, 0.5), is a convex combination (a weighted mean) of these "on" rows: '
        "1/2 of file line 3 and 1/2 of file line 4" in result.stdout
    )
    assert "--poly" in result.stdout
    assert "pla train --algorithm kernel" in result.stdout
    assert check(XOR, "--poly", 2).exit_code == 0


def test_identical_rows_and_quasi_complete_separation(check):
    text = check(A.replace("3,yes", "2,yes")).stdout
    assert "File lines 3 and 4 are identical rows with opposite labels" in text
    assert "quasi-complete" in text
    assert 'dose above 2 has the label "yes", and every row with dose below 2 has' in text


def test_no_intercept(check):
    result = check(A, "--no-intercept")
    assert result.exit_code == 1
    assert "through the origin" in result.stdout
    assert "identical" not in result.stdout
    assert "File line 2 is all zeros" in check(XOR, "--no-intercept").stdout


def test_advice_on_standardising(check):
    assert (
        "would lower this large bound"
        in check("t,y\n1700000001,0\n1700000003,0\n1700000004,1\n").stdout
    )
    assert "would not lower" in check("x,y\n-5,0\n0,0\n0.0001,1\n5,1\n").stdout
    assert "tandardising" not in check(A).stdout


@pytest.mark.parametrize("scale", ["standard", "unit", "0.7"])
def test_the_rounding_of_scaled_numbers_does_not_change_the_verdict(check, pla, scale):
    in_line = "a,b,y\n0.1,0.3,1\n0.3,0.9,1\n0.2,0.6,0\n0.7,2.1,1\n"
    assert check(in_line, "--scale", scale, "--certificate", "proof.json").exit_code == 1
    assert pla("verify", "proof.json", "data.csv").exit_code == 0


def test_scaling_changes_the_margin(check):
    assert json.loads(check(A, "--scale", 2, "--json").stdout)["margin"] == pytest.approx(
        2 / 29**0.5
    )
    assert '"yes" row has 3 or more' in check(A, "--scale", "standard").stdout


def test_three_classes(check, pla):
    result = check(
        "x,y\n1,a\n1.5,a\n2,b\n2.5,b\n3,c\n3.5,c\n", "--json", "--certificate", "proof.json"
    )
    fields = json.loads(result.stdout)
    assert [verdict["separable"] for verdict in fields["verdicts"]] == [True, False, True]
    assert (result.exit_code, fields["separable"]) == (1, False)
    assert (
        'No hyperplane separates "b" from the rest'
        in pla("verify", "proof.json", "data.csv").stdout
    )


def test_one_class(check):
    result = check("x,y\n1,a\n3,a\n", "--label", "y")
    assert result.exit_code == 2
    assert "nothing to separate" in result.stderr


def test_undecided(check):
    result = check(XOR, "--work-limit", 1, "--certificate", "proof.json")
    assert result.exit_code == 3
    assert "Undecided" in result.stdout
    assert not Path("proof.json").exists()


def test_blame(check, pla):
    text = check(A + "0,yes\n1.5,no\n", "--blame", "--certificate", "proof.json").stdout
    for words in ("search found): file line 6.", "optimal", "different set of rows"):
        assert words in text
    verified = pla("verify", "proof.json", "data.csv").stdout
    assert "Without 1 row (file line 6), the rest are separable" in verified
    assert "optimal" in verified


def test_verify_needs_no_options_and_shows_those_it_used(check, pla):
    check(XOR, "--poly", 2, "--scale", "standard", "--x0", -2, "--certificate", "proof.json")
    result = pla("verify", "proof.json", "data.csv")
    assert result.exit_code == 0
    assert "poly = 2" in result.stdout
    assert 'A hyperplane separates "on" from "off"' in result.stdout


@pytest.mark.parametrize(
    "changed", [A.replace("4,", "4.0000001,"), A + "5,yes\n", A.replace("yes", "yep")]
)
def test_verify_rejects_changed_data(check, pla, changed):
    check(A, "--certificate", "proof.json")
    Path("data.csv").write_text(changed)
    result = pla("verify", "proof.json", "data.csv", "--json")
    assert result.exit_code == 1
    assert json.loads(result.stdout)["verified"] is False


def test_verify_rejects_a_changed_certificate(check, pla):
    check(XOR, "--certificate", "proof.json")
    proof = Path("proof.json")
    text = proof.read_text()
    proof.write_text(text.replace('"1", "1"', '"1", "2"'))
    assert pla("verify", proof, "data.csv").exit_code == 1
    proof.write_text(text[:100])
    result = pla("verify", proof, "data.csv")
    assert result.exit_code == 2
    assert "damaged" in result.stderr


def test_verify_never_loads_the_search(check):
    check(XOR, "--certificate", "proof.json")
    code = (
        "import sys; from plakit.cli.main import pla;"
        "pla(['verify', 'proof.json', 'data.csv'], standalone_mode=False);"
        "print({n.split('.')[2] for n in sys.modules if n.startswith('plakit.separability.')})"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).splitlines()[-1]
    assert loaded == "{'verifier'}"


def test_the_certificate_may_not_replace_the_data(check):
    assert check(A, "--certificate", "data.csv").exit_code == 2
    assert Path("data.csv").read_text() == A


WDBC = {"margin": 4.13707e-5, "mistake_bound": 1.446e16}
HW1 = {"radius": 2.050530, "margin": 0.0664580, "mistake_bound": 952.002}


@pytest.mark.parametrize(
    ("name", "options", "separable", "figures"),
    [
        ("course/hw1_15_train.dat", "", True, HW1),
        ("course/hw1_18_train.dat", "", False, {}),
        ("course/hw1_2024_rcv1.txt", "", True, {}),
        ("course/features.train", "--label 1 --classes 1,5", False, {"rows": 1561}),
        ("uci/sonar.all-data", "", True, {"margin": 0.00107931}),
        ("uci/wdbc.data", "--label 2 --ignore 1", True, WDBC),
        ("uci/iris.data", "--positive Iris-setosa", True, {}),
        ("uci/iris.data", "--classes Iris-versicolor,Iris-virginica", False, {}),
        ("uci/agaricus-lepiota.data", "--label 1", True, {}),
        ("uci/house-votes-84.data", "--label 1 --missing drop", True, {"rows": 232}),
        ("uci/spambase.data", "", False, {}),
        ("uci/ionosphere.data", "", False, {}),
        ("libsvm/agaricus.txt.train", "", True, {}),
        ("libsvm/heart_scale", "", False, {}),
        ("libsvm/a1a", "", False, {}),
        ("libsvm/w1a", "", False, {}),
        ("saved/tabs.txt", "", False, {}),
        ("saved/utf16-label-first.csv", "--label D", False, {}),
        ("saved/西瓜数据集3.0.csv", "", True, {}),
        ("saved/西瓜数据.csv", "", False, {}),
        ("saved/two-label-columns.txt", "--label 4 --ignore 5", True, {}),
        ("saved/two-label-columns.txt", "--label 5 --ignore 4", False, {}),
        ("saved/linsep2nonorigin.arff", "", True, {}),
    ],
)
def test_public_files(pla, public_data, name, options, separable, figures):
    path = public_data / name
    result = pla("check", path, *options.split(), "--json", "--certificate", "proof.json")
    fields = json.loads(result.stdout)
    assert (fields["separable"], result.exit_code) == (separable, int(not separable))
    assert fields["kind"]
    for field, value in figures.items():
        assert fields[field] == pytest.approx(value, rel=4e-4 if value > 1e16 else 5e-6)
    assert pla("verify", "proof.json", path).exit_code == 0
