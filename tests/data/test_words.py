"""Columns of sentences."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from plakit import InputError, cross_validate, load_model, read_dataset, train
from plakit.data import limits
from plakit.data.words import are_sentences, words_of

SPAM = ["free prize now", "claim free cash", "win a cash prize", "cheap offer, today only"]
HAM = ["see you at lunch", "call mum later", "meeting at noon", "home by six, I hope"]


def messages(rows=40):
    texts = [f"{(HAM, SPAM)[i % 2][i // 2 % 4]} ref {i}" for i in range(rows)]
    return pd.DataFrame({"label": ["ham", "spam"] * (rows // 2), "text": texts})


@pytest.fixture
def path(write):
    return write(messages().to_csv(index=False))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Win £50, I'm 2nd", "win £ 50 , i ' m 2 nd"),
        ("call 87121 or 0123456", "call ##### or #######"),
        ("Cafe\u0301 STRAßE ｆｒｅｅ", "café strasse free"),
        ("免费领取iPhone。好", "免费 费领 领取 iphone 。 好"),
        ("無料ﾃﾞｰﾀです", "無料 料デ デー ータ タで です"),
        ("मुफ़्त इनाम", "मुफ़्त इनाम"),
    ],
)
def test_what_a_word_is(text, words):
    assert words_of(text) == words.split()


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (SPAM + HAM, True),
        (["Shares Fall As The Bank Raises Rates", "Late Goal Sends United To The Final"], True),
        (["这家酒店的房间很干净", "服务态度太差了不会再来"], True),
        (["Braund, Mr. Owen Harris", "Ludwig van Beethoven", "Mary Ann Lee"], False),
        (["张伟", "欧阳修文", "佐々木健太"], False),
        (["3f2a-9c1b-77de-a0b1", "A/5 21171", "ann@example.org"], False),
        (["do not agree", "agree in part", "do not know"] * 3, False),
        ([], False),
    ],
)
def test_what_passes_for_sentences(cells, expected):
    assert are_sentences(cells) == expected


def test_a_lone_column_stays_categories_if_it_recurs_or_is_said_to(read, path):
    forced = read_dataset(path, categorical="text")
    assert forced.feature_names[0].startswith("text=")
    recurring = read("answer,label\n" + "do not agree,0\nagree in part,1\n" * 10)
    assert recurring.feature_names == ["answer=agree in part", "answer=do not agree"]


@pytest.mark.parametrize("seed", range(3))
def test_each_entry_says_whether_the_text_has_the_word(read, any_parser, seed):
    rng = np.random.default_rng(seed)
    parts = [*"ab1+,'\"é免费领 \t", "  ", "Word", "12345"]
    first, second = (
        ["".join(rng.choice(parts, rng.integers(9))) for _ in range(600)] for _ in "12"
    )
    frame = pd.DataFrame({"first": first, "size": rng.random(600), "second": second})
    frame = frame.assign(site=rng.choice([*"xy"], 600), label=rng.integers(0, 2, 600))
    data = read(frame.to_csv(index=False), text="first,second", delimiter=",")

    expected = {"size": frame["size"]} | {f"site={site}": frame.site == site for site in "xy"}
    for name in ("first", "second"):
        bags = [words_of(text) for text in frame[name]]
        for word in set().union(*bags):
            expected[f"{name} has {word!r}"] = [word in bag for bag in bags]
    assert sorted(data.feature_names) == sorted(expected)
    dense = np.column_stack([expected[name] for name in data.feature_names])
    assert np.array_equal(data.X.toarray(), dense)
    assert all((np.diff(row) > 0).all() for row in np.split(data.X.indices, data.X.indptr))
    assert np.array_equal(data.encoding.transform(frame).toarray(), dense)


def test_more_texts_than_categories_are_read_in_scratch_files(read, no_memory):
    no_memory()
    data = read(messages(limits.CATEGORIES + 2).to_csv(index=False))
    assert data.X[[-1]].sum() == len(["free", "prize", "now", "ref", "#####"])


def test_sentences_of_one_length_are_not_cut_at_spaces(read):
    rows = (f"{i % 2},order {i} was {('late', 'early')[i % 2]}\n" for i in range(20))
    assert read("label,text\n" + "".join(rows)).encoding.schema.is_one_text


def test_the_commonest_words_are_kept(read, monkeypatch):
    monkeypatch.setattr(limits, "WORDS", 3)
    data = read("text,label\nz z z c,0\nd b,1\nd b,0\nd a,1\n", text="text")
    assert data.encoding.features.categories == [["a", "b", "d"]]


def test_a_fold_knows_only_its_own_words(path):
    first, second = read_dataset(path).split([0, 1], [2, 5])
    assert first.encoding.features.categories == [
        sorted(["see", "you", "at", "lunch", "free", "prize", "now", "ref", "0", "1"])
    ]
    assert second.X.sum(axis=1).tolist() == [1, 2]  # ref; and prize, ref
    assert cross_validate(path, "averaged").errors == 0


def test_a_stored_model_predicts_from_sentences(path):
    train(path, "averaged").save("model.json")
    model, new = load_model("model.json"), ["FREE cash for zebras", "lunch at noon?"]
    for rows in (
        new,
        np.array(new),
        pd.Series(new),
        pd.DataFrame({"text": new}),
        [new[:1], new[1:]],
    ):
        assert model.predict(rows).tolist() == ["spam", "ham"]
    scores = model.decision_function(["", None, "NA", "unheard of"])
    assert scores.tolist() == [model.plane.intercept[0]] * 4


@pytest.mark.parametrize(
    "content",
    [
        "free cash prize\nsee you later\n",
        'text\n"free, free cash"\n"lunch, at\nnoon"\n',
        "free cash, now\nlunch, at noon\n",
        'a 5" prize; free\nsee you | later\n',
        "# free cash\n\n% see you later\n",
        "# new messages\nid,text\n1,free cash\n2,lunch at noon\n",
        "spam\tfree cash\nham\tlunch at noon\n",
        '"label" "text"\n"spam" "free cash"\n"ham" "lunch at noon"\n',
    ],
)
def test_a_file_to_predict_may_be_bare_sentences_or_a_table(path, write, content):
    model = train(path, "averaged")
    data = model.read(write(content, "new.txt"))
    assert model.predict(data).tolist() == ["spam", "ham"]
    assert not {"1", "spam"} & set(words_of(data.table.vocabularies[0][0]))


@pytest.mark.parametrize("header", ["", "text\n"])
def test_no_sentence_is_taken_for_a_title_or_a_footnote(path, write, any_parser, header):
    lines = ["see you", "#win", "// ok", "1", "2,5", "ok then", "on my way", "Source: my phone"]
    data = read_dataset(path).encoding.read(write(header + "\n".join(lines), "new.txt"))
    assert data.table.vocabularies == [lines]


@pytest.mark.parametrize(
    "damage",
    [
        lambda features: features["categories"][0].reverse(),
        lambda features: features["categories"][0].pop(),
        lambda features: features["categories"][0].__setitem__(0, 7),
        lambda features: features["categories"][0].__setitem__(0, features["categories"][0][1]),
        lambda features: features.update(sentences=[1]),
        lambda features: features.update(sentences=[0.0]),
        lambda features: features.update(sentences=[]),
        lambda features: features.update(sparse=False),
        lambda features: features.update(poly=2),
    ],
)
def test_a_damaged_vocabulary_is_refused(path, damage):
    train(path, "pla").save("model.json")
    fields = json.loads(Path("model.json").read_text())
    damage(fields["encoding"]["features"])
    Path("model.json").write_text(json.dumps(fields))
    with pytest.raises(InputError, match="damaged"):
        load_model("model.json")


@pytest.mark.parametrize(
    ("options", "message"), [({"poly": 2}, "with words"), ({"label": 2, "text": 2}, "is the label")]
)
def test_what_cannot_be_done_is_refused(path, options, message):
    with pytest.raises(InputError, match=message):
        read_dataset(path, **options)


def test_texts_without_a_word_are_refused(read):
    with pytest.raises(InputError, match=r"no words|no column left"):
        read("text,label\n" + ",0\n,1\n" * 600, text="text")


def test_the_summary_names_the_telling_words(pla, write):
    rows = "win now \x1b,a\nwin soon \x1b,a\nlose now,b\nlose soon,b\ndraw now,c\ndraw soon,c\n"
    result = pla("train", write("text,label\n" + rows), "--text", "text", "--algorithm", "averaged")
    lines = result.stdout.partition("The words that point most strongly to each class:\n")[
        2
    ].splitlines()
    assert lines[0].startswith(r"  a: '\x1b', 'win'")
    assert lines[1].startswith("  b: 'lose'")
    assert lines[2].startswith("  c: 'draw'")


def test_the_summary_names_other_columns_beside_words(pla, write):
    write("size,note,label\n" + "9,all is well,big\n1,all is well,small\n" * 3)
    result = pla("train", "data.csv", "--text", "note", "--algorithm", "pla")
    assert "  big: high size\n" in result.stdout


def test_the_commands_work_with_words(pla, write):
    path = write(messages().replace("prize", "<script>prize", regex=True).to_csv(index=False))
    for command in [
        ("train", path, "--model", "m.json", "--test", path, "--report", "r.html"),
        ("train", path, "--resume", "m.json", "--algorithm", "pla"),
        ("plot", path, "--model", "m.json", "--out", "p.png"),
        ("check", path, "--text", 2, "--certificate", "c.json"),
        ("verify", "c.json", path),
    ]:
        assert pla(*command).exit_code == 0
    assert "0 of 40 predictions" in pla("predict", "m.json", path).stderr


def test_a_small_job_loads_no_heavy_library(path):
    code = f"import sys, plakit; plakit.read_dataset({path!r}); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"sklearn", "pandas"} & set(loaded)


def test_spam_is_told_from_raw_text(public_data):
    result = cross_validate(public_data / "tables" / "sms_spam.csv")
    assert result.errors <= 0.013 * result.rows
