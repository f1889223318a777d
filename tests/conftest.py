import os
from pathlib import Path

import pytest
from click.testing import CliRunner

from plakit.cli import terminal
from plakit.cli.main import pla as pla_command
from plakit.loops.backend.jit import Loop

# Tests are of the machine code, whatever their order. Those of interpreting start a new process.
Loop.before_loading = Loop.before_compiling = 0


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


@pytest.fixture(scope="session", params=["chromium", "firefox"])
def launch(request, tmp_path_factory):
    """Starts a browser with given preferences, or returns the one that has them already."""
    from browsers import Browser

    started = {}

    def start(**preferences):
        key = str(preferences)
        if key not in started:
            started[key] = Browser(request.param, tmp_path_factory.mktemp("browser"), **preferences)
        return started[key]

    yield start
    for each in started.values():
        each.driver.quit()


@pytest.fixture
def browser(launch):
    """Its pages must raise no error, and try no request."""
    yield (started := launch())
    assert started.complaints() == []


@pytest.fixture
def dark_browser(launch):
    """One that prefers dark mode, Chinese and animation."""
    yield (started := launch(dark=True, language="zh-CN", motion=True))
    assert started.complaints() == []
