"""Runs each page's `console`, `python` and `pycon` blocks in order, beside a copy of examples/.

In a console block, the lines after a command must appear in its output; `...` stands for the rest.
"""

import doctest
import re
import shlex
import shutil
from pathlib import Path

import click
import pytest

from plakit.cli.main import COMMANDS
from plakit.cli.main import pla as group
from plakit.learn.algorithms import ALGORITHMS

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]


def text_of(*pages):
    return "".join(page.read_text(encoding="utf-8") for page in pages)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, pla):
    shutil.copytree(ROOT / "examples", "examples")
    names = {}
    for language, block in re.findall(r"^```(\w+)\n(.*?)^```", text_of(page), re.M | re.S):
        if language == "python":
            exec(block, names)
        elif language == "pycon":
            test = doctest.DocTestParser().get_doctest(block, names, page.name, str(page), 0)
            runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
            assert not runner.run(test, clear_globs=False).failed
            names = test.globs
        elif language == "console":
            for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.M):
                program, *words = shlex.split(command, comments=True)
                result = pla(*words)
                assert program == "pla" and result.exit_code in (0, 1), result.output
                for line in set(shown.splitlines()) - {"..."}:
                    assert line in result.output


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text_of(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", text_of(target), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_every_option_and_parameter_is_in_the_manual():
    manual = text_of(*PAGES)
    commands = [group.get_command(None, name) for name in COMMANDS]
    options = {p.opts[0] for c in commands for p in c.params if isinstance(p, click.Option)}
    parameters = {f"`{name}`" for algorithm in ALGORITHMS.values() for name in algorithm.defaults}
    assert [word for word in sorted(options | parameters) if word not in manual] == []
