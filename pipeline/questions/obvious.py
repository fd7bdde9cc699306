"""The names of columns and classes whose meaning is obvious. They only choose a question's default."""

import re
import unicodedata
from collections.abc import Callable, Iterable

from ..common.column_names import ID_NAMES, is_named_like
from ..common.placeholders import names_no_defect
from ..common.verdict_words import is_unknown_word, letters, reads_like_good, reads_like_reject
from ..config.values import NUMBER


def words_of(name: str) -> list[str]:
    """Splits a name into words: `gtLabel_2` gives gt, label and 2. A run of Chinese is one word."""
    pattern = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[^\W\da-zA-Z_]+"
    return [word.lower() for word in re.findall(pattern, unicodedata.normalize("NFKC", name[:200]))]


def _has_one_of(patterns: str) -> Callable[[str], bool]:
    """Makes a function that tells whether a name has one of these words.

    Each word is a regular expression, in which `_` stands for a space. A Latin word must match a
    whole word of the name. A Chinese word may match anywhere.
    """
    options = (rf"\b{word}\b" if word.isascii() else word for word in patterns.split())
    search = re.compile("|".join(options).replace("_", " ")).search
    return lambda name: bool(search(" ".join(words_of(name))))


_says_reference = _has_one_of("""true(?!_(posi|nega)tive) truth gt groundtruth actual target
    reference standard master golden expected 基準 基准 真值 真實 真实 標準 标准 實際 实际""")
_says_label = _has_one_of("""labels? class human manual 人工(?!智) 標註 标注 標籤 标签 類別 类别
    目[檢检] [複复覆][判檢检](?![員员人時时日站])""")
_says_model = _has_one_of("y?pred\\w* output ai aoi model 預測 预测 模型 機判 机判 人工智")
_says_result = _has_one_of("results? verdict decision judge?ment 判定 判斷 判断 結果 结果")
_says_id = _has_one_of("""id name file\\w* \\w*path image img serial sn 件號 件号 樣品 样品 零件
    barcode [條条][碼码] 序列[號号] (?:[產产]品|[圖图][片像]|影像)[編编][號号]""")
_says_defect = _has_one_of("anomal\\w+ defect(ive)? ng bad 異常 异常 不良 缺陷")
_says_good = _has_one_of("ok good normal pass no not non (?<!不)良品 正常 (?<!不)合格")
is_defect_type = _has_one_of("defects? type category code 不良 缺陷 瑕疵")
is_score = _has_one_of("scores? prob\\w* anomaly 分數 分数 得分 機率 概率")
is_confidence = _has_one_of("conf confidence 置信 信心")
is_split = _has_one_of("split subset ^set$ partition ^phase$")
is_trial = _has_one_of("trial repeat repetition rep round 次 輪 轮")
is_rate = _has_one_of("rate ratio percent\\w* yield ppm 率")
counts_inspected = _has_one_of("inspected tested total [檢检][驗验測测查][數数] 投入 [總总][數数]")
counts_misses = _has_one_of("miss(es|ed)? escapes? underkills? fn 漏[檢检殺杀判失]")
counts_overkills = _has_one_of(
    "overkill\\w* false_(call|alarm|reject)s? fp [過过][殺杀] [誤误][判報报]"
)
says_decision_was_right = _has_one_of("correct agreed? match(ed)? tp tn 正[確确] 一致")
is_lower_limit = _has_one_of("lsl lower min 下限")
is_upper_limit = _has_one_of("usl upper max 上限")
CORNERS = [
    _has_one_of(names)
    for names in ("x_1 x_?min left", "y_1 y_?min top$", "x_2 x_?max right", "y_2 y_?max bottom")
]
_OUTCOMES = {
    "fn|miss(ed)?|escape|漏[檢检殺杀]": (True, False),
    "fp|overkill|false(call|alarm|reject)|[過过][殺杀]": (False, True),
}
_DOUBTFUL = re.compile(
    "none|background|borderline|marginal|limit|(needs?)?review|限度.*|臨界|临界|無|无"
)


def is_reference(name: str) -> bool:
    """Tells whether a column surely holds the truth, as `y_true` and `基準` do."""
    return _says_reference(name) and not _says_model(name)


def is_truth(name: str) -> bool:
    """Tells whether a column probably holds the truth, as `label` does."""
    return (_says_reference(name) or _says_label(name)) and not _says_model(name)


def is_model(name: str) -> bool:
    return _says_model(name) and not _says_reference(name)


def is_answer(name: str) -> bool:
    """Tells whether a column probably holds the decision that is to be checked."""
    return is_model(name) or (_says_result(name) and not is_truth(name))


def is_id(name: str) -> bool:
    is_named = is_named_like(name, ID_NAMES) or _says_id(name)
    return is_named and not name.startswith("$") and not (is_truth(name) or is_answer(name))


def is_heading(cell: str) -> bool:
    """Tells whether a cell reads like the name of a column of ids, classes or scores."""
    tests = (is_id, is_truth, is_answer, is_score)
    return not is_value(cell) and any(test(cell) for test in tests)


def is_value(cell: str) -> bool:
    """Tells whether a cell is a file's name, a number, a flag or a verdict."""
    files_or_numbers = r".*\.(png|jpe?g|bmp|tiff?|wav)|-?[\d.]+|true|false"
    return bool(re.fullmatch(files_or_numbers, cell.strip(), re.I)) or is_verdict(cell)


def usual_outcome(word: str) -> tuple[bool, bool] | None:
    """For a word such as FN or 過殺, tells whether the part is defective and whether it was rejected."""
    return next(
        (case for pattern, case in _OUTCOMES.items() if re.fullmatch(pattern, letters(word))), None
    )


def is_number(text: str) -> bool:
    return bool(re.fullmatch(NUMBER, text.strip()))


def is_code(value: str) -> bool:
    return is_value(value) and not is_verdict(value)


def high_means_defect(name: str) -> bool:
    """Tells whether a column's name says that a high value is a defect, as `is_anomaly` does."""
    return _says_defect(name) and not _says_good(name)


def high_may_mean_good(name: str) -> bool:
    return _says_good(name) or is_confidence(name)


def is_verdict(value: str) -> bool:
    return reads_like_good(value) or reads_like_reject(value)


def says_no_type(value: str, good_classes: Iterable[str]) -> bool:
    """Tells whether a cell in a column of defect types stands for a blank, as `-` and `無` do."""
    return names_no_defect(value) or reads_like_good(value, good_classes)


def may_be_no_defect(value: str, good_classes: Iterable[str] = ()) -> bool:
    """Tells whether a class needs a question, such as `PASS`, `ok_front` and `none`."""
    return (
        reads_like_good(value, good_classes)
        or is_unknown_word(value)
        or bool(_DOUBTFUL.fullmatch(letters(value)))
        or (_says_good(value) and any(map(reads_like_good, words_of(value))))
    )
