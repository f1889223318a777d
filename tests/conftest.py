import os
from pathlib import Path

import pytest
from click.testing import CliRunner

from plakit.cli import terminal
from plakit.cli.main import pla as pla_command


@pytest.fixture
def public_data():
    """The folder of public files with known answers, which the project may not hold."""
    if not os.environ.get("PLAKIT_DATA"):
        pytest.skip("PLAKIT_DATA is not set")
    return Path(os.environ["PLAKIT_DATA"])


@pytest.fixture
def pla(tmp_path, monkeypatch):
    """Run the command in an empty folder. The result has exit_code, stdout and stderr."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, stdin=None):
        words = [str(argument) for argument in arguments]
        runner = CliRunner(env={"PLAKIT_TRACEBACK": "1"})
        result = runner.invoke(pla_command, words, input=stdin, catch_exceptions=False)
        assert result.exit_code != terminal.CRASHED, result.stderr
        return result

    return run
