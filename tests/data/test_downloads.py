"""What stands among and around the rows of downloaded tables, and files that are no tables."""

import gzip

import numpy as np
import pandas as pd
import pytest
from samples import saved, workbook

from plakit import InputError, read_dataset

ROWS = "1.5,-2,1\n0.25,3,-1\n-4,0.5,1\n2,7.75,-1\n"
TABLE = "a,b,out\n" + ROWS
WORDS = "red,big,yes\nblue,big,no\nred,small,no\nblue,small,yes\n" * 2


def told(dataset):
    return " ".join(dataset.describe())


@pytest.mark.usefixtures("any_parser")
class TestText:
    @pytest.mark.parametrize("first", ["# 7", "#", "%", "% fat", "## x", "// y"])
    @pytest.mark.parametrize("rest", [",1,x", ",big,x"])
    @pytest.mark.parametrize("header", ["", "code,size,label\n"])
    def test_rows_that_start_as_comments_do(self, read, write, first, rest, header):
        text = header + f"{first}{rest}\nplain{rest}\nusual{rest[:-1]}y\n" * 4 + "# the end\n"
        dataset = read(text, label=3)
        assert dataset.n_rows == 12
        unlabelled = text.replace(",x", "").replace(",y", "").replace(",label", "")
        assert dataset.encoding.read(write(unlabelled)).n_rows == 12

    def test_every_row_may_start_so(self, read):
        assert read("code,a,label\n" + "# 1,2,x\n# 2,3,y\n" * 3).n_rows == 6

    def test_comments_stay_comments(self, read):
        rows = "red,1,x\nblue,2,y\n" * 3
        dataset = read(f"# colour,a,label\n{rows}# red,5,y\n% by me, in May, twice\n# no\n{rows}")
        assert (dataset.n_rows, dataset.feature_names[0]) == (12, "a")
        assert "Skipped line 8 and line 9 as comments" in told(dataset)
        assert read("# colour,size,label\n" + WORDS).n_rows == 8
        assert "Skipped" not in told(read(f"{ROWS}# one, two, three\n{ROWS}"))

    @pytest.mark.parametrize(
        "note",
        [
            "Source: National survey, 2020",
            "Source: one, two, three",
            '"* provisional, see text",,',
            "\nNotes\n(a) Rounded to two places.",
            "All weights are in kg",
        ],
    )
    @pytest.mark.parametrize(("copies", "pack"), [(1, bytes), (400, bytes), (400, gzip.compress)])
    def test_footnotes(self, read, monkeypatch, note, copies, pack):
        monkeypatch.setattr("plakit.data.formats.chunks.CHUNK_BYTES", 9000)
        dataset = read(pack(f"a,b,out\n{ROWS * copies}{note}\n".encode()))
        assert (dataset.n_rows, dataset.classes) == (4 * copies, ["-1", "1"])
        assert f"line {4 * copies + 2 + note.count(chr(10))} under the table" in told(dataset)

    def test_what_is_no_footnote(self, read):
        assert read("c,s,label\n" + WORDS + "Source: a survey\n").n_rows == 8
        for text in [
            TABLE + "Source: a survey\n" + ROWS,
            WORDS + "New York,big\n",
            TABLE + "x,2\n",
        ]:
            with pytest.raises(InputError, match="but the table has 3"):
                read(text)

    @pytest.mark.parametrize("delimiter", [",", ", ", "\t", " "])
    def test_single_quotes(self, read, delimiter):
        rows = [["'a'", "'who'", "'out'"]] + [
            ["'1.5'", "'O'Neil, A'", "'-1'"],
            ["2", "B", "'1'"],
        ] * 3
        dataset = read("".join(delimiter.join(row) + "\n" for row in rows))
        assert dataset.feature_names == ["a", "who=B", "who=O'Neil, A"]
        assert (dataset.X[0, 0], dataset.y.tolist()) == (1.5, [-1, 1] * 3)

    def test_apostrophes_are_no_quotes(self, read):
        assert read("'80s,1,dogs'\n'90s,2,cats\n" * 3 + "'80s,1,cats\n" * 6, label=3).n_rows == 12

    def test_a_units_row_at_prediction(self, read, write):
        encoding = read("a,b,out\ncm,kg,\n" + ROWS).encoding
        assert encoding.read(write("b,a\nkg,cm\n1,2\n")).X.tolist() == [[2, 1]]

    def test_the_first_row_of_a_table_of_words(self, read):
        assert read("teal,huge,yes\n" + WORDS[:52]).n_rows == 5
        assert "File line 1 is read as the header" in told(read("teal,huge,maybe\n" + WORDS))
        assert read("colour,size,yes\n" + WORDS * 9, label=3).n_rows == 72
        assert "Took" not in told(read("colour,size,label\n" + WORDS))

    def test_libsvm(self, read):
        assert read("1 1:1 2:2#note\n-1 1:3#2:9\n").X.toarray().tolist() == [[1, 2], [3, 0]]
        with pytest.raises(InputError, match=r"line 2: '1,3' .* multilabel"):
            read("1 1:1 2:2\n1,3 1:3\n2 2:1\n")


def test_valid_arff(read):
    values = ",".join(f"v{n}" for n in range(40))
    dataset = read(
        f"@relation r % it's\n@attribute\t'a\\'s'\treal % cm\n@attribute c{{{values}}} % note\n"
        "@attribute class {'50 %', 10%}\n@data % rows\n"
        "1\tv1\t'50 %' % first\n2, v0, 10%, {1.0}\n3,v1,10%,{0.5}\n{0 4, 1 v1}, {2}\n{}\n"
    )
    assert dataset.feature_names == ["a's", "c=v0", "c=v1"]
    assert dataset.X.tolist() == [[1, 0, 1], [2, 1, 0], [3, 0, 1], [4, 0, 1], [0, 1, 0]]
    assert dataset.y.tolist() == ["50 %", "10%", "10%", "50 %", "50 %"]
    assert "instance weights, the first on line 8, are not used" in told(dataset)


def test_a_declared_date_is_no_number(read):
    head = "@relation r\n@attribute a real\n@attribute on date yyyyMMdd\n@attribute c {x,y}\n"
    dataset = read(head + "@data\n" + "1.5,20240102,x\n2.5,20240305,y\n" * 2)
    assert dataset.feature_names == ["a"]
    assert "dates" in told(dataset)


PARTS = [["size", "mass", "faulty"], [1, 9, 0], [2, 8, 0], [8, 1, 1], [9, 2, 1]]


@pytest.mark.parametrize("options", [{}, {"label": "faulty"}])
@pytest.mark.parametrize(
    "notes",
    [
        [["Made by", "the lab"], ["Contact", "the office"]],
        [[1, "size", "number"], [2, "mass", "number"], [3, "faulty", "number"]],
        [["Rows", 4], ["Columns", 3]],
    ],
)
def test_the_sheet_that_holds_the_table(read, notes, options):
    assert (
        read(workbook(Notes=notes, Data=PARTS, Test=PARTS * 2), **options).findings.sheet == "Data"
    )


def test_the_label_and_the_model_choose_among_tables(read, write):
    content = workbook(First=[["u", "v", "w"], *PARTS[1:]], Second=PARTS)
    dataset = read(content, label="faulty")
    assert dataset.findings.sheet == dataset.encoding.read("data.csv").findings.sheet == "Second"


def test_merged_cells_and_a_footnote(read):
    rows = [["Parts"], *PARTS, ["Source: the lab"]]
    dataset = read(workbook(["A1:C1", "C3:C4", "C5:C6", "A6:B6", "A7:C7"], Data=rows))
    assert (dataset.X[-1].tolist(), dataset.y.tolist()) == ([9, 9], [0, 0, 1, 1])
    assert "row 7 under the table" in told(dataset)


def test_the_cause_is_named(read):
    frame = pd.DataFrame({"a": [1.5, 2, 3, 4], "label": [0, 1, 0, 1]})
    for content, cause in [
        (workbook(Data=[*PARTS, [3, "=A6*2", 1]]), "cell B6: this formula has no stored value"),
        (saved(frame.to_feather), "Feather"),
        (b"(\xb5/\xfd" + bytes(30), "zstd"),
    ]:
        with pytest.raises(InputError, match=cause):
            read(content)


@pytest.mark.parametrize(
    ("cell", "cause"), [([1], "nested"), ({"k": 1}, "nested"), (b"\xff", "binary")]
)
def test_columns_that_hold_no_plain_values(read, cell, cause):
    frame = pd.DataFrame({"a": [1.5, 2, 3, 4], "odd": [None, *[cell] * 3], "label": [0, 1, 0, 1]})
    for source in [frame, "data.csv"]:
        assert read(saved(frame.to_parquet), ignore="odd").feature_names == ["a"]
        with pytest.raises(InputError, match=f"column 'odd'.*{cause}"):
            read_dataset(source)


SEEDS = [
    "Trial\n# note\na;b;label\ncm;kg;\n1,5;'x y';p\n% 2;\"z\";q\n3;x;p\n4;z;q\nSource: us\n",
    TABLE + '#N/A,"3",1\n',
    "@relation r\n@attribute a real\n@attribute 'c d' {x,'y z'} % c\n"
    "@data\n1,x,{2}\n{0 3,1 'y z'}\n",
    "1 qid:1 1:0.5 3:2 # a\n-1 2:1#b\n1 1:1e3\n",
    WORDS.replace(",", " "),
]
PIECES = [*"\n\n,,;\t '\"#%{}:@\\?-.0\r\0é", "", "", "1e999", "9" * 30, "@data", "'" * 50, "{1}"]


@pytest.mark.parametrize("seed", range(len(SEEDS)))
def test_damaged_text_is_read_or_refused(read, write, seed):
    rng, outcomes = np.random.default_rng(seed), set()
    encoding = read(TABLE).encoding
    for _ in range(150):
        text = list(SEEDS[seed])
        for place in rng.integers(len(text), size=rng.integers(1, 6)):
            text[place] = PIECES[rng.integers(len(PIECES))] + text[place] * rng.integers(2)
        name = write("".join(text)[: None if rng.random() < 0.8 else rng.integers(len(text))])
        for reader in (read_dataset, encoding.read, lambda y: read_dataset(y, labels=y)):
            try:
                outcomes.add(reader(name).n_rows > 0)
            except InputError:
                outcomes.add("refused")
    assert outcomes == {True, "refused"}
