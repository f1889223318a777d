"""Runs each page's `console`, `python` and `pycon` blocks in order, beside a copy of examples/.

In a console block, the lines under a command must be lines of its output, in that order. `...`
stands for any text. The command must exit with 0, unless `$ echo $?` follows and shows the status.
"""

import doctest
import re
import shlex
import shutil
from pathlib import Path
from urllib.parse import unquote

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [
    *sorted(ROOT.glob("README*.md")),
    ROOT / "CHANGELOG.md",
    *sorted(ROOT.glob("docs/**/*.md")),
]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda p: p.relative_to(ROOT).as_posix())

BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.M | re.S)
COMMAND = re.compile(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)(?:\$ echo \$\?\n(\d+)\n)?", re.M)


def run_console(block, pla):
    for command, shown, status in COMMAND.findall(block):
        program, *words = shlex.split(command, comments=True)
        assert program == "pla", command
        result = pla(*words)
        assert result.exit_code == int(status or 0), f"$ {command}\n{result.output}"
        unread = map(str.rstrip, result.output.splitlines())
        for line in shown.splitlines():
            if line.strip() not in ("", "..."):
                pattern = ".*".join(map(re.escape, line.rstrip().split("...")))
                is_printed = any(re.fullmatch(pattern, printed) for printed in unread)
                assert is_printed, f"$ {command}\nlacks: {line}\n\n{result.output}"


def dead_links(page):
    def prose(path):
        return BLOCK.sub("", path.read_text(encoding="utf-8"))

    for link in map("".join, re.findall(r'\]\(([^)\s]*)\)|(?:src|href)="([^"]*)"', prose(page))):
        path, _, anchor = unquote(link).partition("#")
        target = page.parent / path if path else page
        if link.startswith("http"):
            continue
        if not target.exists():
            yield link
        elif anchor:
            headings = re.findall(r"^#+ (.*)", prose(target), re.M)
            if anchor not in [
                re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings
            ]:
                yield link


@each_page
def test_the_examples_run(page, pla):
    shutil.copytree(ROOT / "examples", "examples")
    names = {}
    for language, block in BLOCK.findall(page.read_text(encoding="utf-8")):
        if language == "python":
            exec(block, names)
        elif language == "pycon":
            test = doctest.DocTestParser().get_doctest(block, names, page.name, str(page), 0)
            runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
            assert not runner.run(test, clear_globs=False).failed
            names = test.globs
        elif language == "console":
            run_console(block, pla)


@each_page
def test_the_links_lead_somewhere(page):
    assert list(dead_links(page)) == []


@pytest.mark.parametrize(
    "block",
    [
        "$ pla check xor.csv\n",
        "$ pla check xor.csv\n$ echo $?\n3\n",
        "$ pla generate xor\n$ echo $?\n1\n",
        "$ pla generate xor\nx1,x2\n",
        "$ pla check xor.csv\nNot separable...\nRead 4 rows...\n$ echo $?\n1\n",
    ],
)
def test_a_wrong_status_or_output_fails(block, pla):
    shutil.copy(ROOT / "examples/xor.csv", ".")
    run_console("$ pla check xor.csv\nRead 4 rows...\nNot separable...\n$ echo $?\n1\n", pla)
    with pytest.raises(AssertionError):
        run_console(block, pla)


def test_a_dead_link_is_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# 口袋 算法\n[a](#口袋-算法) [b](#other) [c](gone.md)", encoding="utf-8")
    assert list(dead_links(page)) == ["#other", "gone.md"]
