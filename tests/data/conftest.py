import pytest

from plakit.data import read_dataset
from plakit.data.formats import chunks, delimited


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Save text or bytes in an empty current folder, and return the name."""
    monkeypatch.chdir(tmp_path)

    def save(content, name="data.csv"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    return save


@pytest.fixture
def read(write):
    return lambda content, **options: read_dataset(write(content), **options)


@pytest.fixture(params=["row by row", "pandas", "small chunks"])
def any_parser(request, monkeypatch):
    """Run a test through each way of parsing text, since all must give one answer."""
    if request.param == "row by row":
        monkeypatch.setattr(delimited, "PANDAS_LINES", 1 << 60)
        monkeypatch.setattr(delimited, "PANDAS_BYTES", 1 << 60)
        return
    monkeypatch.setattr(delimited, "PANDAS_LINES", 1)
    monkeypatch.setattr(delimited, "PANDAS_BYTES", 0)
    if request.param == "small chunks":
        monkeypatch.setattr(chunks, "CHUNK_BYTES", 64)
        monkeypatch.setattr("plakit.data.pipeline._THREADED_BYTES", 0)


@pytest.fixture
def no_memory(monkeypatch):
    """Call it, and from then on every array goes to a scratch file."""

    def starve():
        monkeypatch.setattr("plakit.support.memory.ALWAYS_FITS", 0)
        monkeypatch.setattr("plakit.support.memory._free_memory", lambda least_used: 0)

    return starve
