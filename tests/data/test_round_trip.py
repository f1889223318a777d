"""A random table, saved in a random combination of forms, comes back bit for bit."""

import bz2
import gzip
import io
import random

import numpy as np
import openpyxl
import pandas as pd
import pytest

from plakit import InputError
from plakit.data import read_dataset
from plakit.data.formats import delimited

LABELS = [
    ["-1", "+1"],
    ["0", "1", "2"],
    ["no", "yes"],
    ["不合格的产品", "质量很好"],
    ["späť", "früh"],
]


def random_table(seed, digits=17):
    rng, pick = np.random.default_rng(seed), random.Random(seed)
    rows, columns = pick.randint(6, 40), pick.randint(1, 5)
    X = rng.normal(size=(rows, columns)) * 10.0 ** rng.integers(-8, 9, (rows, columns))
    X = np.char.mod(f"%.{digits}g", X).astype(float)
    if columns > 1 and pick.random() < 0.5:
        X[:, 1] = rng.integers(-999, 999, rows)
    classes = pick.choice(LABELS)
    return X, [classes[row % len(classes)] for row in rng.permutation(rows)], pick


def as_text(X, labels, pick):
    """The bytes of a delimited file, and the line of each row."""
    delimiter = pick.choice([",", ", ", ";", " ; ", "\t", " ", "mixed"])
    quoting = pick.random() < 0.3
    comma = pick.random() < 0.4 and (quoting or "," not in delimiter)
    spell = pick.choice([repr, "{:.17e}".format, "{:+.17g}".format])
    trailing = delimiter in ",;\t" and pick.random() < 0.3
    label_first = pick.random() < 0.3

    def line(cells, label):
        cells = [label, *cells] if label_first else [*cells, label]
        text, *rest = [f'"{cell}"' if quoting else cell for cell in cells]
        for cell in rest:
            text += (
                pick.choice([" ", "\t", "  ", " \t"]) if delimiter == "mixed" else delimiter
            ) + cell
        return text + delimiter * trailing

    lines = pick.choice([[], ["Measurements"], ["# a note, in passing", ""], [str(len(X))]]).copy()
    if label_first or pick.random() < 0.5:
        lines.append(line([f"f{j}" for j in range(X.shape[1])], "Class"))
    numbers = []
    for row, label in zip(X.tolist(), labels, strict=True):
        if pick.random() < 0.05:
            lines.append(pick.choice(["", "  ", "# skipped"]))
        lines.append(line([spell(v).replace(".", "," if comma else ".") for v in row], label))
        numbers.append(len(lines))
    end = pick.choice(["\n", "\r\n", "\r", "\r\r\n"])
    legacy = ["gbk"] if "质量很好" in labels else []
    charset = pick.choice(["utf-8", "utf-8-sig", "utf-16", *legacy])
    pack = pick.choice([bytes, bytes, gzip.compress, bz2.compress])
    return pack((end.join(lines) + end * pick.randint(0, 2)).encode(charset)), numbers


@pytest.mark.usefixtures("any_parser")
def test_delimited_text(read):
    for seed in range(120):
        X, labels, pick = random_table(seed)
        content, lines = as_text(X, labels, pick)
        dataset = read(content)
        assert dataset.X.tobytes() == X.tobytes(), seed
        assert [dataset.classes[code] for code in dataset.codes] == labels, seed
        assert dataset.lines.tolist() == lines, seed


def as_libsvm(X, labels):
    rows = (" ".join(f"{j}:{v!r}" for j, v in enumerate(row, 1)) for row in X.tolist())
    return "".join(f"{y} {row}\n" for y, row in zip(labels, rows, strict=True)).encode()


def as_arff(X, labels):
    head = "".join(f"@attribute f{j} numeric\n" for j in range(X.shape[1]))
    rows = "".join(
        f"{','.join(map(repr, r))},{y}\n" for r, y in zip(X.tolist(), labels, strict=True)
    )
    return f"@relation r\n{head}@attribute c {{{','.join(set(labels))}}}\n@data\n{rows}".encode()


def as_workbook(X, labels):
    book = openpyxl.Workbook()
    for row, label in zip(X.tolist(), labels, strict=True):
        book.active.append([*row, label])
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def as_parquet(X, labels):
    return pd.DataFrame(X).add_prefix("f").assign(label=labels).to_parquet(row_group_size=7)


def as_npz(X, labels):
    np.savez_compressed(saved := io.BytesIO(), X=X, y=labels)
    return saved.getvalue()


@pytest.mark.parametrize("save", [as_libsvm, as_arff, as_workbook, as_parquet, as_npz])
def test_other_formats(read, save):
    for seed in range(15):
        # openpyxl writes 16 digits.
        X, labels, pick = random_table(seed, digits=15 if save is as_workbook else 17)
        dataset = read(pick.choice([bytes, gzip.compress, bz2.compress])(save(X, labels)))
        found = dataset.X.toarray() if save is as_libsvm else dataset.X
        assert found.tobytes() == X.tobytes(), seed
        assert [dataset.classes[code] for code in dataset.codes] == labels, seed


JUNK = [
    *'",;\t #%?+-.:e\n\r\0é',
    "",
    "NA",
    "nan",
    "inf",
    "True",
    "\n\n",
    ",,",
    '""',
    "1e999",
    " +.5",
]


def test_damaged_text_is_read_alike_by_both_parsers(write, monkeypatch):
    """The row-by-row reader is the oracle: the same rows, or the same one message."""

    def outcome(options, pandas_lines):
        monkeypatch.setattr(delimited, "PANDAS_LINES", pandas_lines)
        monkeypatch.setattr(delimited, "PANDAS_BYTES", 0 if pandas_lines == 1 else 1 << 60)
        try:
            dataset = read_dataset("data.csv", **options)
        except InputError as error:
            return str(error)
        X = dataset.X if isinstance(dataset.X, np.ndarray) else dataset.X.toarray()
        return X.tolist(), dataset.codes.tolist(), dataset.lines.tolist(), dataset.describe()

    rows = ["1.5,{},p,1", "{},-2.25,1", "p,{},q,yes", "q,p,no", "1 2:{} 7:1"]
    for seed in range(400):
        pick = random.Random(seed)
        row = pick.choice(rows).replace(",", pick.choice(",;\t "))
        text = "".join(row.format(pick.randint(0, 3)) + "\n" for _ in range(8))
        for _ in range(pick.randint(1, 3)):
            at = pick.randrange(len(text))
            text = text[:at] + pick.choice(JUNK) + text[at + pick.randint(0, 3) :]
        write(text)
        options = {"missing": pick.choice([None, "drop", "mean"])}
        assert outcome(options, 1) == outcome(options, 1 << 60), (text, options)
