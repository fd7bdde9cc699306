"""What the words around a matrix mean: the headings of its sides, and of the rates beside it."""

import re
from functools import lru_cache
from typing import Literal

from ....common.names import fold, trimmed
from ....common.total_words import is_total
from ....common.verdict_words import letters

Role = Literal["labels", "predictions"]


def _any_of(words: str) -> str:
    """A pattern for one of the words. An underscore stands for a space, which may be left out."""
    longest_first = sorted(words.split(), key=len, reverse=True)
    return f"(?:{'|'.join(longest_first).replace('_', '[ _]?')})"


_WORDS: dict[Role, str] = {
    "labels": _any_of("""actual true truth ground_truth y_true gt label labels reference real human
        真實 真实 實際 实际 真值 標準 标准 標註 标注 標籤 标签 人工 人判"""),
    "predictions": _any_of("""predicted prediction predictions predict pred y_pred model ai aoi
        預測 预测 模型 機判 机判 機台 机台 機器 机器 判定 判"""),
}
_NOUN = _any_of("""class classes label labels value result condition as
    類別 类别 標籤 标签 值 結果 结果 判定 判 檢測 检测 為 为""")
_SIGNS = r"[\W_]"
# A heading may be in two languages, as in 實際 Actual.
_HEADINGS = {role: rf"(?:{word}(?:{_SIGNS}*{_NOUN}){{0,2}})" for role, word in _WORDS.items()}
_WHOLE_HEADING = {
    role: re.compile(rf"{_SIGNS}*(?:{heading}{_SIGNS}*){{1,2}}")
    for role, heading in _HEADINGS.items()
}
# As in Actual OK, 預測為NG and OK (predicted). An English word must end where the class begins.
_CLASS_WITH_HEADING = {
    role: (
        re.compile(rf"(?i){heading}(?:[ _:：=-]+|(?<![a-z])|(?![a-z]))(\w.*)"),
        re.compile(rf"(?i){heading} ?[(（](.+)[)）]"),
        re.compile(rf"(?i)(.+?) ?[(（]{heading}[)）]"),
    )
    for role, heading in _HEADINGS.items()
}
# no message
_REMARKS = """accuracy precision recall f1 f1score sensitivity specificity ppv npv tpr fpr fnr tnr kappa
    note notes remark remarks comment comments 準確率 准确率 正確率 正确率 精確率 精确率 精準率 精准率 召回率
    過殺率 过杀率 漏殺率 漏杀率 漏檢率 漏检率 誤判率 误判率 檢出率 检出率 備註 备注 說明 说明"""
_REMARK_WORDS = frozenset(_REMARKS.split())
# Beside a matrix, these name the size of each class.
# no message
_SIZES = "support samples count qty quantity 數量 数量 樣本數 样本数 檢驗數 检验数"
_SIZE_WORDS = frozenset(_SIZES.split())
# no message
_MISTAKES = """overkill overkills overkilled missed misses misskill escapes errors mistakes correct tp fp fn tn
    過殺數 过杀数 漏殺數 漏杀数 漏檢數 漏检数 誤判數 误判数 正確數 正确数"""
_MISTAKE_WORDS = frozenset(_MISTAKES.split())
_ENDS_LIKE_A_RATE = re.compile(r"(rate|ratio|share|accuracy|率|比|比例|%)\W*$")
_ANY_SIDE = frozenset(["class", "classes", "category", "類別", "类别", "項目", "项目"])
_ROW_NUMBERS = frozenset(["no.", "#", "index", "序號", "序号", "項次", "项次", "編號", "编号"])
# As in Actual\Predicted, where the first word is about the rows.
DIAGONAL = re.compile(r"[\\＼╲]")
_LONGEST_HEADING = 60


def role_of_heading(cell: str) -> Role | None:
    """Tells which side of the matrix a heading such as `True class` or `AI 判定` stands for."""
    text = fold(cell)[:_LONGEST_HEADING]
    # True is also the name of a class.
    if text == "true":
        return None
    return next((role for role, found in _WHOLE_HEADING.items() if found.fullmatch(text)), None)


@lru_cache(maxsize=4096)
def is_a_heading(cell: str) -> bool:
    """Tells whether a cell says what the classes beside it are, and so is no class itself."""
    halves = DIAGONAL.sub("/", cell).split("/")
    return fold(cell) in _ANY_SIDE or all(map(role_of_heading, halves))


def numbers_the_rows(heading: str) -> bool:
    return fold(heading) in _ROW_NUMBERS


def split_heading(name: str) -> tuple[Role | None, str]:
    """Takes the heading out of a class's name: `Actual OK` gives labels and `OK`."""
    text = " ".join(trimmed(name).split())
    for role, patterns in _CLASS_WITH_HEADING.items():
        for pattern in patterns:
            if found := pattern.fullmatch(text):
                return role, found[1]
    return None, text


@lru_cache(maxsize=4096)
def class_key(name: str) -> str:
    """Gives the same text for `Actual OK` down the side and `Predicted ok` along the top."""
    return fold(split_heading(name)[1])


@lru_cache(maxsize=4096)
def names_a_total(name: str) -> bool:
    return is_total(name) or is_total(split_heading(name)[1]) or letters(name) in _SIZE_WORDS


def may_name_mistakes(name: str) -> bool:
    """Tells whether the name may be that of a number that was worked out from the matrix."""
    return letters(name) in _MISTAKE_WORDS


@lru_cache(maxsize=4096)
def names_a_remark(name: str) -> bool:
    """Tells whether the name is that of a usual metric, or of notes."""
    return letters(name) in _REMARK_WORDS


def may_name_a_rate(name: str) -> bool:
    """This alone doesn't show that it is no class, since a defect may be called 曲率."""
    return bool(_ENDS_LIKE_A_RATE.search(fold(name)))
