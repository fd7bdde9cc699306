"""The words that people write for a good part, for a reject, and for a part that nobody judged.

killgate uses them to notice a likely mistake. They never make a part good.
"""

import re
from collections.abc import Iterable

from .names import fold

# no message
_GOOD = """ok okay pass passed passing good normal accept accepted acceptable fine clean go conform
    conforming nodefect nondefect nondefective notdefective defectfree nofault noanomaly falsecall
    falsealarm falsereject overkill ntf nff io 良 良品 好 好品 合格 合格品 正常 正常品 通过 通過 允收 无缺陷 無缺陷
    无瑕疵 無瑕疵 无异常 無異常 ok品 误判 誤判 误报 誤報 过杀 過殺 良好 无 無 无不良 無不良 goodpart okpart"""
# no message
_UNKNOWN = """unknown unlabelled unlabeled unsure uncertain undecided unchecked unreviewed pending
    tbd todo nan 未知 未判 未判定 未检 未檢 未标注 未標註 待定 待判 待确认 待確認 待复判 待複判 不确定 不確定 不明"""
_GOOD_WORDS, _UNKNOWN_WORDS = frozenset(_GOOD.split()), frozenset(_UNKNOWN.split())
_REJECT = re.compile(
    "ng|nok|nio|nogo|notok|defect(ive)?|bad|fail(ed)?|reject(ed)?|anomaly|anomalous|abnormal|"
    "不良品?|不合格品?|異常|异常"
)
# What a cell says in a column for one defect. X and ○ are left out, since plants use each both ways.
MARKS = dict.fromkeys(("1", "1.0", "true", "y", "yes", "v", "✓", "✔", "√", "是", "有"), True)
MARKS |= dict.fromkeys(("0", "0.0", "false", "n", "no", "否", "無", "无"), False)
_GOOD_MARKS = {"✓", "✔", "√", "○"}


def letters(name: str) -> str:
    """Gives the folded name without spaces and punctuation: `O.K.` gives `ok`.

    A number keeps its sign and its decimal point, as in -1 and 0.5.
    """
    return re.sub(r"(?!(?<=\d)[.,-]\d|^-\d)[\W_]", "", fold(name))


def reads_like_good(name: str, good_classes: Iterable[str] = ()) -> bool:
    """Tells whether a person would take the name to mean a good part.

    That is true of a usual word, such as PASS or 良品. It is also true of a name that differs from
    one of `good_classes` only in its punctuation, such as `grade-A` beside `grade A`.
    """
    word = letters(name)
    if not word:
        return name in _GOOD_MARKS
    return word in _GOOD_WORDS or word in map(letters, good_classes)


def reads_like_reject(name: str) -> bool:
    """Tells whether the name says that a part is bad, and not which defect it has, as NG does."""
    return bool(_REJECT.fullmatch(letters(name)))


def is_unknown_word(name: str) -> bool:
    """Tells whether the name says that nobody has judged the part, as `pending` and `?` do."""
    return letters(name) in _UNKNOWN_WORDS or bool(re.fullmatch(r"-1|[?—–-]+", fold(name)))
