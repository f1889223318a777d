"""What only a real process shows: imports, the compiled cache, Ctrl-C."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import plakit

HEAVY = {"numpy", "numba", "pandas", "scipy", "sklearn", "matplotlib", "dask", "rich", "flint"}


def python(folder, *arguments, **variables):
    environment = {**os.environ, **variables}
    words = [sys.executable, *map(str, arguments)]
    return subprocess.run(
        words, cwd=folder, env=environment, capture_output=True, text=True, check=True
    )


@pytest.mark.parametrize(
    ("arguments", "allowed"),
    [
        (["--help"], set()),
        (["--version"], set()),
        (["demo"], {"numpy"}),
        (["train", "a.csv", "--model", "m.json"], {"numpy", "pandas"}),
    ],
)
def test_small_jobs_load_little(tmp_path, arguments, allowed):
    (tmp_path / "a.csv").write_text("1,0\n2,0\n3,1\n4,1\n")
    log = python(tmp_path, "-X", "importtime", "-m", "plakit", *arguments).stderr
    loaded = {line.split("|")[-1].strip() for line in log.splitlines()}
    assert loaded & HEAVY <= allowed


SCORE = """
import numpy as np, plakit.core.matrix as m
print(m.scores(np.ones((1, 2)), np.ones(2), 0)[0])
"""


@pytest.fixture
def installed(tmp_path):
    """A copy of the package, as `python` run in `tmp_path` finds it."""
    source = Path(plakit.__file__).parent
    return shutil.copytree(
        source, tmp_path / "plakit", ignore=shutil.ignore_patterns("__pycache__")
    )


def test_a_changed_helper_in_another_file_renews_the_cache(installed):
    assert python(installed.parent, "-c", SCORE, NUMBA_CACHE_DIR="").stdout == "2.0\n"
    assert list(installed.glob("loops/__pycache__/*.nbc"))
    rows = installed / "loops/rows.py"
    rows.write_text(rows.read_text().replace("total = 0.0", "total = 40.0"))
    assert python(installed.parent, "-c", SCORE, NUMBA_CACHE_DIR="").stdout == "42.0\n"


def test_it_works_where_no_cache_can_be_written(installed):
    blocked = installed / "loops/__pycache__"
    blocked.write_text("a file, since permissions would not stop root")
    nowhere = dict.fromkeys(["HOME", "XDG_CACHE_HOME"], str(blocked))
    assert python(installed.parent, "-c", SCORE, NUMBA_CACHE_DIR="", **nowhere).stdout == "2.0\n"


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
@pytest.mark.parametrize("labels", ["abab", "abca"])
def test_ctrl_c_ends_an_endless_run_and_leaves_the_model_whole(tmp_path, labels):
    (tmp_path / "a.csv").write_text("".join(f"{k % 3},{c}\n" for k, c in enumerate(labels)))
    (tmp_path / "m.json").write_text("precious")
    words = [
        "train",
        "a.csv",
        "--algorithm",
        "pla",
        "--max-passes",
        str(10**15),
        "--model",
        "m.json",
    ]
    with subprocess.Popen(
        [sys.executable, "-m", "plakit", *words],
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            process.stdout.readline()  # the file has been read
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(1.5)
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 130
        finally:
            process.kill()
        assert process.stderr.read() == "Interrupted.\n"
    assert (tmp_path / "m.json").read_text() == "precious"


@pytest.mark.skipif(not os.path.exists("/dev/stdout"), reason="needs /dev/stdout")
def test_an_output_never_replaces_the_log_that_stdout_goes_to(tmp_path):
    (tmp_path / "a.csv").write_text("1,0\n2,1\n")
    (tmp_path / "log").write_text("precious")
    words = [sys.executable, "-m", "plakit", "train", "a.csv", "--model", "/dev/stdout"]
    with (tmp_path / "log").open("a") as log:
        assert subprocess.run(words, cwd=tmp_path, stdout=log, check=False).returncode == 2
    assert (tmp_path / "log").read_text() == "precious"
