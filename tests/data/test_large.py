"""Data that does not fit in memory, and partitions."""

import os
import pickle
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from plakit import InputError
from plakit.data import Dataset, read_dataset, scratch
from plakit.data.fitting import LocalTables
from plakit.data.formats import chunks
from plakit.data.reading import plan_reading

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="looks into /proc")


@pytest.fixture(params=["csv", "parquet", "libsvm", "folder"])
def source(request, write, monkeypatch):
    """900 rows with gaps, a text column where the format has one, and a class that comes late."""
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 8192)
    monkeypatch.setattr("plakit.data.pipeline._THREADED_BYTES", 0)
    rng = np.random.default_rng(0)
    frame = (
        pd.DataFrame(rng.normal(size=(900, 3))).add_prefix("f").mask(rng.random((900, 3)) < 0.01)
    )
    frame["town"] = [*rng.choice(["p", "q"], 890), *["late"] * 10]
    frame["label"] = [*rng.choice(["a", "b"], 800), *["c"] * 100]
    if request.param == "libsvm":
        rows = enumerate(frame.itertuples(index=False))
        return write("".join(f"{r.label} 1:{r.f0} {2 + n // 200}:{r.f1}\n" for n, r in rows))
    if request.param == "parquet":
        return write(frame.to_parquet(row_group_size=100))
    if request.param == "csv":
        return write("A title\n" + frame.to_csv(index=False, lineterminator="\r\n"))
    for part in range(3):
        write(frame[300 * part : 300 * part + 300].to_csv(index=False), f"parts/{part}.csv")
    return "parts"


OPTIONS = [
    {"missing": "mean"},
    {"missing": "drop", "classes": "a,c", "scale": "standard", "poly": 2},
]


def dense(X):
    return X.toarray() if sparse.issparse(X) else X


def is_mapped(array):
    return array is not None and (isinstance(array, np.memmap) or is_mapped(array.base))


@pytest.mark.parametrize("options", OPTIONS)
def test_scratch_files_hold_the_same_bits(source, options, no_memory):
    in_memory = read_dataset(source, **options)
    no_memory()
    on_disk = read_dataset(source, **options)
    X = on_disk.X
    arrays = [X.data, X.indices, X.indptr] if sparse.issparse(X) else [X]
    assert all(map(is_mapped, [*arrays, on_disk.codes, on_disk.lines]))
    assert dense(X).tobytes() == dense(in_memory.X).tobytes()
    assert on_disk.y.tolist() == in_memory.y.tolist()
    assert on_disk.lines.tolist() == in_memory.lines.tolist()
    assert on_disk.encoding.to_json() == in_memory.encoding.to_json()


@pytest.mark.parametrize("options", OPTIONS)
def test_partitions_add_up_to_the_whole(source, options):
    whole, plan = read_dataset(source, **options), plan_reading(source, **options)
    partitions = pickle.loads(pickle.dumps(plan.partitions(5000)))
    assert len(partitions) > 3
    fitted = plan.fit(LocalTables([partition.read() for partition in partitions]))
    parts = [Dataset.of(table, fitted.encoding, source, {}) for table in fitted.tables.tables]
    np.testing.assert_allclose(np.vstack([dense(p.X) for p in parts]), dense(whole.X), atol=1e-12)
    assert np.concatenate([part.codes for part in parts]).tolist() == whole.codes.tolist()
    places = [part.where(row) for part in parts for row in range(len(part.lines))]
    assert places == [whole.where(row) for row in range(fitted.rows)]
    assert fitted.inferred == whole.findings


def test_the_first_fault_is_the_one_reported(read, monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 4096)
    monkeypatch.setattr("plakit.data.pipeline._THREADED_BYTES", 0)
    with pytest.raises(InputError, match="line 5001,"):
        read("1.5,0\n2.5,1\n" * 2500 + "oops,1\n" * 2000)


def test_a_spool_moves_to_disk_as_it_grows(monkeypatch):
    monkeypatch.setattr(scratch, "fits_in_memory", lambda size: size < 1000)
    rows, spool = np.arange(600.0).reshape(200, 3), scratch.Spool(np.float64, (3,))
    for block in np.split(rows, 20):
        spool.append(np.asfortranarray(block))
    result = spool.finish()
    assert is_mapped(result)
    assert (result == rows).all()


@linux_only
def test_scratch_files_are_private_and_have_no_name():
    """With no name, nothing is left to remove after an error or a kill."""
    held = scratch.ScratchFile()
    status = os.fstat(held.file.fileno())
    assert (status.st_nlink, status.st_mode & 0o077) == (0, 0)


@linux_only
def test_scratch_files_avoid_a_temporary_folder_in_memory(tmp_path, monkeypatch):
    mounts = [SimpleNamespace(mountpoint=str(tmp_path), fstype="tmpfs")]
    monkeypatch.setattr("psutil.disk_partitions", lambda all: mounts)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    assert scratch.scratch_folder() != str(tmp_path)


@linux_only
def test_a_full_disk(read, no_memory, monkeypatch):
    no_memory()
    monkeypatch.setattr("tempfile.TemporaryFile", lambda **_: open("/dev/full", "wb", 0))  # noqa: SIM115
    with pytest.raises(InputError, match=r"the disk is full\. .*TMPDIR"):
        read("1,0\n2,1\n")


def test_a_disk_too_small_is_refused_before_writing():
    with pytest.raises(InputError, match=r"needs 8,000,000\.0 GB of temporary disk space"):
        scratch.Spool(np.float64, (10**6,), rows=10**9)


@linux_only
def test_a_matrix_larger_than_the_process_may_hold(write):
    row = "1," * 100
    name = write(f"{row}0\n{row}1\n" * 200_000)
    script = (
        "import resource, sys, pandas, psutil, plakit\n"
        "limit = psutil.Process().memory_info().data + (250 << 20)\n"
        "resource.setrlimit(resource.RLIMIT_DATA, (limit, limit))\n"
        "X = plakit.read_dataset(sys.argv[1]).X\n"
        "print(X.nbytes, X.sum())"
    )
    done = subprocess.run([sys.executable, "-c", script, name], capture_output=True, text=True)
    assert done.stdout.split() == ["320000000", "40000000.0"], done.stderr


def test_a_small_text_file_loads_no_heavy_library(write):
    script = (
        "import sys, plakit.data.example\n"
        "plakit.data.example.load_example()\n"
        "plakit.read_dataset(sys.argv[1], poly=2, scale='standard')\n"
        "print(*{'chardet', 'numba', 'pandas', 'psutil', 'scipy', 'sklearn'} & set(sys.modules))"
    )
    name = write("a,b,label\n" + "1,p,x\n2,q,y\n" * 300)
    assert subprocess.check_output([sys.executable, "-c", script, name]).strip() == b""
