import shutil
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def folder_for_docstring_examples(request):
    """They read examples/ and write files, so each runs in a new folder with a copy of it."""
    if isinstance(request.node, pytest.DoctestItem):
        folder = request.getfixturevalue("tmp_path")
        shutil.copytree(Path(__file__).with_name("examples"), folder / "examples")
        request.getfixturevalue("monkeypatch").chdir(folder)
