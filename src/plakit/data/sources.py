"""From a path to bytes."""

import os


def list_files(path: str) -> list[str]:
    return [os.fspath(path)]
