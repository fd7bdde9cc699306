"""What people write for a good part, and for one that nobody judged. Never used to guess a class."""

import re

from .names import fold

_GOOD = """ok okay pass passed passing good normal accept accepted acceptable fine clean go conform
    conforming nodefect nondefect nondefective notdefective defectfree nofault noanomaly falsecall
    falsealarm falsereject overkill ntf nff io 良 良品 好 好品 合格 合格品 正常 正常品 通过 通過 允收 无缺陷 無缺陷
    无瑕疵 無瑕疵 无异常 無異常 ok品 误判 誤判 误报 誤報 过杀 過殺 良好 无 無 无不良 無不良 goodpart okpart"""
_UNKNOWN = """unknown unlabelled unlabeled unsure uncertain undecided unchecked unreviewed pending
    tbd todo nan 未知 未判 未判定 未检 未檢 未标注 未標註 待定 待判 待确认 待確認 待复判 待複判 不确定 不確定 不明"""
GOOD_WORDS, UNKNOWN_WORDS = frozenset(_GOOD.split()), frozenset(_UNKNOWN.split())


def letters(name: str) -> str:
    """A name without its punctuation and spaces. Those of a number stay, as in -1 and 0.5."""
    return re.sub(r"(?!(?<=\d)[.,-]\d|^-\d)[\W_]", "", fold(name))


def is_good_word(name: str) -> bool:
    return letters(name) in GOOD_WORDS or name in {"✓", "✔", "√", "○"}


def is_unknown_word(name: str) -> bool:
    return letters(name) in UNKNOWN_WORDS or bool(re.fullmatch(r"-1|[?—–-]+", fold(name)))
