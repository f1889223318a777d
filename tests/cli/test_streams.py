"""Standard streams that are closed, full or broken, and failures that nobody expected."""

import json
import os
import re
import subprocess
import sys

import pytest
from click.testing import CliRunner

from plakit.cli import main, terminal

needs_posix = pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs sh and /dev/full")

NO_SPACE = "Error: Cannot write to standard output: No space left on device.\n"
CLOSED = "Error: Cannot write to standard output: Bad file descriptor.\n"


@pytest.fixture
def shell(tmp_path):
    """Run `pla WORDS`. Unless WORDS redirect it, standard output is a pipe with no reader."""
    (tmp_path / "xor.csv").write_text("0,0,a\n0,1,b\n1,0,b\n1,1,a\n")
    (tmp_path / "and.csv").write_text("0,0,a\n0,1,a\n1,0,a\n1,1,b\n")

    def run(words):
        reader, writer = os.pipe()
        os.close(reader)
        command = ["sh", "-c", f'exec "$0" -m plakit {words}', sys.executable]
        with os.fdopen(writer) as pipe:
            done = subprocess.run(
                command, cwd=tmp_path, stdout=pipe, stderr=subprocess.PIPE, text=True, timeout=60
            )
        return done.returncode, re.sub(r"Wrote .*\n", "", done.stderr)

    return run


@needs_posix
@pytest.mark.parametrize(
    ("redirection", "outcome"),
    [
        ("", (141, "")),
        (">/dev/full", (2, NO_SPACE)),
        (">&-", (2, CLOSED)),
        (">/dev/null 2>&-", (0, "")),
        (">/dev/full 2>/dev/full", (2, "")),
        ("<&- >&- 2>&-", (2, "")),
    ],
)
def test_a_failed_print_does_not_cost_the_model(shell, tmp_path, redirection, outcome):
    (tmp_path / "m.json").write_text("old")
    assert shell(f"train and.csv --model m.json {redirection}") == outcome
    assert json.loads((tmp_path / "m.json").read_text())["format"] == "plakit-model"


@needs_posix
def test_a_verdict_that_was_not_printed_is_not_the_status(shell, tmp_path):
    assert shell("check xor.csv --json --certificate c.json >/dev/full") == (2, NO_SPACE)
    assert json.loads((tmp_path / "c.json").read_text())["format"] == "plakit-certificate"


@needs_posix
@pytest.mark.parametrize(
    ("words", "status"),
    [
        ("--help", 141),
        ("train --help >/dev/full", 2),
        ("--version >&-", 2),
        ("no-such-command 2>/dev/full", 2),
        ("check missing.csv 2>/dev/full", 2),
        ("check - <&-", 2),
        ("generate xor --rows 3 >/dev/full", 2),
        ("generate xor --rows 1000000000000", 141),
        ("generate xor --rows 1000000000000 >&-", 2),
    ],
)
def test_other_lost_output_ends_at_once_with_at_most_one_line(shell, words, status):
    found, message = shell(words)
    assert found == status and len(message.splitlines()) <= 1


@pytest.mark.parametrize("error", [EOFError, ZeroDivisionError])
@pytest.mark.parametrize("wanted", ["", "1"])
def test_an_unexpected_error_has_its_own_status(monkeypatch, error, wanted):
    def fail(*_, **__):
        raise error("cause")

    monkeypatch.setattr("plakit.data.generators.generate", fail)
    result = CliRunner(env={"PLAKIT_TRACEBACK": wanted}).invoke(main.pla, ["generate", "xor"])
    assert result.exit_code == terminal.CRASHED == 4
    assert f"Unexpected error: {error.__name__}: cause" in result.stderr
    assert ("Traceback" in result.stderr) == bool(wanted)


def test_click_leaves_patterns_alone_on_windows(monkeypatch):
    options = {}
    monkeypatch.setattr(terminal, "prepare_streams", lambda: None)
    monkeypatch.setattr(main, "pla", options.update)
    main.main()
    assert options["windows_expand_args"] is False
