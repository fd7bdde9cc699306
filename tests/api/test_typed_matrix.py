import pytest

from killgate import KillgateError
from killgate.api.typed_matrix import matrix_csv


def test_counts_may_be_typed_as_people_write_them():
    content = matrix_csv([" 良品", "a,b"], [["1,200", " ３ "], ["0", "7"]])
    assert content.decode("utf-8-sig") == 'Actual\\Predicted,良品,"a,b"\n良品,1200,3\n"a,b",0,7\n'


@pytest.mark.parametrize(
    ("name", "cell", "words"),
    [
        ("ok", "1", "no name twice"),
        ("", "1", "each class a name"),
        ("=1+1", "1", "formula"),
        *(("NG", cell, "whole number") for cell in ("", "-1", "1.5", "1,5")),
    ],
)
def test_a_doubtful_matrix_is_refused(name, cell, words):
    with pytest.raises(KillgateError, match=words):
        matrix_csv(["OK", name], [["5", "1"], [cell, "5"]])
