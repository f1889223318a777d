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
from plakit.loops.backend.jit import Loop
Loop.before_loading = Loop.before_compiling = 0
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


# Two compilations of one loop. It prints their results, and how many came from the cache.
CACHED = """
import numpy as np
from plakit.loops.scores import largest_entry as loop
found = [loop(np.full((2, 2), 3, kind), 0, 2) for kind in (np.float64, np.float32)]
print(*found, len(loop._machine_code.stats.cache_hits))
"""


@pytest.fixture(scope="module")
def warm_cache(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cache")
    python(folder, "-c", CACHED, NUMBA_CACHE_DIR=str(folder))
    return folder


@pytest.mark.parametrize("damage", ["empty index", "half of the data", "data for other types"])
def test_a_damaged_cache_is_compiled_again_and_heals(tmp_path, warm_cache, damage):
    cache = shutil.copytree(warm_cache, tmp_path / "cache")
    (index,), (first, second) = cache.rglob("*.nbi"), sorted(cache.rglob("*.nbc"))
    if damage == "empty index":
        index.write_bytes(b"")
    else:
        half = first.read_bytes()[: first.stat().st_size // 2]
        first.write_bytes(half if damage == "half of the data" else second.read_bytes())
    runs = [python(tmp_path, "-c", CACHED, NUMBA_CACHE_DIR=str(cache)) for _ in range(2)]
    assert runs[0].stdout.startswith("3.0 3.0") and runs[1].stdout == "3.0 3.0 2\n"


@pytest.mark.skipif(sys.platform == "win32", reason="sets a POSIX limit")
def test_it_works_when_the_cache_has_no_room(tmp_path):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))"
    run = python(tmp_path, "-B", "-c", limit + CACHED, NUMBA_CACHE_DIR=str(tmp_path))
    assert (run.stdout, run.stderr) == ("3.0 3.0 0\n", "")


EVERY_ALGORITHM = """
import numpy as np
from plakit.cli.main import pla
from plakit.loops.backend.jit import Loop
Loop.before_loading = Loop.before_compiling = 0
rng = np.random.default_rng(0)
X = rng.integers(-9, 10, (30, 2))
np.savetxt("a.csv", np.c_[X, X.sum(axis=1) + rng.normal(0, 4, 30) > 0], "%d", ",")
for name in ["pla", "pocket", "averaged", "kernel"]:
    pla(["train", "a.csv", "--algorithm", name, "--max-updates", "150"], standalone_mode=False)
pla(["train", "a.csv"], standalone_mode=False)
"""


def test_every_algorithm_gives_the_same_answer_with_the_jit_off(tmp_path):
    on, off = (python(tmp_path, "-c", EVERY_ALGORITHM, NUMBA_DISABLE_JIT=flag) for flag in "01")
    assert (off.stdout, off.stderr) == (on.stdout, on.stderr)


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


FIRST_STEPS = """
import sys, plakit
from plakit.data.example import load_example
X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 0, 1]
print(plakit.Perceptron().fit(X, y).predict(X))
print(plakit.train(load_example(), "pocket").predict([[3, 1]] * 9)[0], "numba" in sys.modules)
"""


def test_small_work_in_python_does_not_load_the_compiler(tmp_path):
    assert python(tmp_path, "-c", FIRST_STEPS).stdout == "[0 0 0 1]\n1 False\n"


NOTEBOOK = """
import json, sys
cells = json.load(open(sys.argv[1], encoding="utf-8"))["cells"]
exec("\\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"))
"""


@pytest.mark.parametrize("name", ["docs/tutorial.md", "examples/tutorial.ipynb"])
def test_the_tutorial_compiles_nothing(tmp_path, name):
    path, cache = Path(__file__).parents[2] / name, tmp_path / "cache"
    program = ["-m", "doctest"] if name.endswith(".md") else ["-c", NOTEBOOK]
    python(tmp_path, *program, path, NUMBA_CACHE_DIR=str(cache), MPLBACKEND="Agg")
    assert not list(cache.rglob("*.nbi"))


@pytest.mark.parametrize("word, advice", [("trian", "`pla train`?"), ("a.csv", "pla train DATA")])
def test_a_wrong_command_gets_advice(pla, word, advice):
    result = pla(word)
    assert result.exit_code == 2 and advice in result.stderr
