"""The small functions that every step shares."""

import random

import pytest
import yaml
from ruamel.yaml import YAML

from killgate.common.verdict_words import reads_like_good
from killgate.common.yaml_text import as_yaml
from killgate.config.document import parse

AWKWARD = [
    *["no", "On", "null", "~", "", " a", "001", "1.10", "1e3", "0o7", "1:30", "2026-01-02", ".inf"],
    *["a: #b", "a, b", "[a]", "*", "it's", '5"', "D:\\new", "a\nb", "a\u2028b", "a\u202eb"],
    *["刮傷", "é", "𠮷", "a b " * 40],
]


def random_names():
    dice = random.Random(0)
    return [
        "".join(dice.choices("aeny01_-./:#,'\"\\ 良", k=dice.randint(1, 4))) for _ in range(150)
    ]


@pytest.mark.parametrize(
    "load",
    [yaml.safe_load, YAML(typ="safe", pure=True).load, lambda text: parse(text, "").content],
    ids=["YAML 1.1", "YAML 1.2, as DVC reads it", "killgate"],
)
def test_a_name_is_read_back_from_yaml_even_through_an_ascii_console(load):

    for name in AWKWARD + random_names():
        written = f"{as_yaml(name)}: [{as_yaml(name)}]"
        assert "\n" not in written
        assert load(written) == {name: [name]}
        assert load(written.encode("ascii", "backslashreplace").decode()) == {name: [name]}


def test_an_ordinary_name_stays_easy_to_read():
    names = ["dent", "data/labels.csv", "刮傷"]
    assert list(map(as_yaml, names)) == ["dent", "data/labels.csv", '"刮傷"']


@pytest.mark.parametrize("name", ["PASS", "O.K.", "ＯＫ", "良品", "✓", "grade-A"])
def test_a_name_that_reads_like_good(name):
    assert reads_like_good(name, ["grade A"])


@pytest.mark.parametrize("name", ["NOK", "不良品", "✗", "", "grade B", "-1"])
def test_a_name_that_does_not_read_like_good(name):
    assert not reads_like_good(name, ["grade A", "✓", "1"])
