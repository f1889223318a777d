"""What a column's name suggests. A name is evidence, which the column's values must bear out."""

import re
from typing import Literal

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W\d_A-Za-z]+|#")


def _vocabulary(text: str) -> frozenset[str]:
    return frozenset(text.split())


# What tables are made to predict.
_OUTCOMES = _vocabulary("""
    label labels target class classes classification outcome diagnosis species variety
    survived survive survival died death dead churn churned exited attrition quit left
    default defaulted fraud fraudulent spam purchased purchase bought buy buys clicked
    converted subscribed deposit approved accepted admitted admit passed pass hired promoted
    bankrupt canceled cancelled readmitted malignant faulty play sentiment prognosis 标签 类别
    分类 结果 好瓜 klasse classe clase etiqueta""")
# Often an outcome, and often a feature.
_HINTS = _vocabulary("""
    status result response type category kind group decision quality grade risk satisfaction
    disease cancer diabetes stroke failure success win winner won output letter digit""")
# What describes a row, and is seldom predicted.
_TRAITS = _vocabulary("""
    sex gender male female age year years yr month day days weekday hour hours week season
    quarter count num number region country state city area zone location site race married
    marital education department embarked port children""")
# What is often measured in equal steps, so that it looks like a row number.
_STEPPED = _vocabulary("""
    age year years month months week weeks day days hour hours minute minutes second seconds
    time t dose dosage temp temperature size length height weight width depth distance speed
    level score experience x feature""")
_IDS = _vocabulary("""
    id ids uid uuid guid idx rowid rownames unnamed name names surname firstname lastname
    fullname username ticket email phone url 编号 序号 学号 姓名""")
# An id only if no value recurs: `Number` may be a count, and `patient` may group the rows.
_SERIALS = _vocabulary("""
    # n no nr num number index serial sl sn sno row rownum record obs observation case
    sample instance example item key code subject patient student customer client user
    person participant passenger employee account specimen trial run plot tray point pattern""")


def words_in(name: str) -> list[str]:
    """
    >>> words_in("PassengerId"), words_in("DEATH_EVENT"), words_in("pixel12")
    (['passenger', 'id'], ['death', 'event'], ['pixel'])
    """
    return [word.lower() for word in _WORD.findall(name)]


def label_points(name: str) -> int:
    """3 for an outcome, 1 for what may be one, -2 for a trait, and otherwise 0."""
    words = [word for word in words_in(name) if word not in ("is", "has", "flag")]
    if _OUTCOMES.intersection(words):
        # In a longer name, such as `purchase_channel` or `prior_default_count`, it says less.
        is_plain = len(words) == 1 or words[0] == "target" or words[-1] in ("label", "target")
        return 3 if is_plain else 1
    if _TRAITS.intersection(words[:1] + words[-1:]):
        return -2
    return int(bool(_HINTS.intersection(words)))


def id_evidence(name: str) -> Literal["strong", "weak"] | None:
    """Whether a column of this name identifies rows. pandas and R give their index no name."""
    words = words_in(name)
    if not name or (words and (words[-1] in _IDS or words[0] == "id")):
        return "strong"
    last = words[-1] if words else ""
    stem = last.removesuffix("id").removesuffix("num")  # as in CLIENTNUM
    return "weak" if last in _SERIALS or stem in _SERIALS or last.endswith("号") else None


def is_stepped(name: str) -> bool:
    return name != "X" and bool(_STEPPED.intersection(words_in(name)))  # X is R's row names
