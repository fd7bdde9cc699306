"""Tells what a column's name says about the column.

For example, `mentions_id("serial_no")` is true, because `serial` is a usual word for an id.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable
from enum import IntEnum
from functools import lru_cache

from ...common.verdict_words import is_unknown_word, letters, reads_like_good


@lru_cache(maxsize=4096)
def words_of(name: str) -> list[str]:
    """Splits a name into words: `gtLabel_2` gives gt, label and 2. A run of Chinese is one word."""
    pattern = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[^\W\da-zA-Z_]+"
    return [word.lower() for word in re.findall(pattern, unicodedata.normalize("NFKC", name[:200]))]


def _test_for_words(patterns: str) -> Callable[[str], bool]:
    """Makes a function that tells whether a name has one of these words.

    Each word is a regular expression, in which `_` stands for a space. A Latin word must match a
    whole word of the name. A Chinese word may match anywhere.
    """
    options = (rf"\b{word}\b" if word.isascii() else word for word in patterns.split())
    search = re.compile("|".join(options).replace("_", " ")).search
    return lambda name: bool(search(" ".join(words_of(name))))


mentions_reference = _test_for_words("""
    true truth gt groundtruth ytrue y_test y_val actual target reference ^ref$ standard master golden
    expected real (ref|correct|known)_(label|class|result|value) 基準 基准 真值 真實 真实 標準 标准 實際 实际
""")
mentions_person = _test_for_words("""
    human manual expert annotat\\w+ ^labell?ed(_as)?$ 人工(?!智) 標註 标注 標注 目[檢检視视]
    (?<!ai_)(?<!模型|算法|智能|智慧)[複复覆復][判檢检]
""")
mentions_class = _test_for_words("""
    labels? class(es|name)? cls category defects? ^y$ choices? 標籤 标签 類別 类别 缺陷 不良
""")
mentions_result = _test_for_words("""
    results? verdict decision status judge?ment rating call response assessment 判定 判斷 判断 初判 結果 结果
""")
mentions_prediction = _test_for_words("""
    y?pred\\w* y_?hat guess output inference detected flagged (above|over)_threshold is_anomalous
    預測 预测 推論 推理 機判 机判 人工智
""")
mentions_model = _test_for_words(
    "ai aoi avi model machine(?!_(fail|fault|defect)\\w*) auto system vision 模型 算法 機台 机台 機器 机器 設備 设备"
)
# A column that says whether the model was right. It holds no class.
mentions_outcome = _test_for_words("""
    (in)?correct(ly)?(?!_(label|class|result|value)) accurate match(es|ed)? error wrong mistake hit
    agree\\w* misclassified missed escape overkill tp fp fn tn (true|false)_(positive|negative)
    正確 正确 一致 誤判 误判 漏 過殺 过杀
""")
# A second inspection, by a person or by a model.
mentions_check = _test_for_words("""
    review\\w* verif\\w+ confirm\\w* re_?(check|inspect|judg)\\w* audit final [ifo]?qc qa operator inspector
    確認 确认 [複复覆審审]核 [終终] 品[保管檢检] 質檢 质检 [員员]
""")
# A column that says who judged a sample, or when, or where. It doesn't hold the judgement.
mentions_circumstance = _test_for_words("""
    by$ user(name)? time(stamp)? date station [員员]$ [判檢检核]人$ 工號 工号 時間 时间 日期 站$ 工位
""")
mentions_other_model = _test_for_words("baseline old previous second_(pred|guess)\\w* 舊 旧")
mentions_product = _test_for_words("product category object 產品 产品 機種 机种 料號 料号")
mentions_panel = _test_for_words("panel wafer 拼板 大板 晶圓 晶圆")
mentions_piece = _test_for_words("board pcb die unit piece 子板 小板 單板 单板 晶粒")
mentions_appraiser = _test_for_words("""
    appraiser operator inspector rater assessor judge who [檢检][驗验查測测][員员] 評價人 评价人 [操作][作業业][員员者]
""")
mentions_trial = _test_for_words(
    "trial repeat repetition rep replicate round attempt 次 試驗 试验 輪 轮"
)
mentions_split = _test_for_words("split subset ^set$ partition ^phase$")
mentions_setting = _test_for_words("""
    line lot batch machine station camera cam shift fold seed epoch cavity supplier version model
    width height count threshold thresh time\\w* latency ms sec date train test val valid mask
    線別 线别 批 機台 机台 班 工站 閾值 阈值 時間 时间
""")
mentions_id = _test_for_words("""
    id uid name file\\w* \\w*path image\\w* img\\w* photo source_ref sample serial sn barcode part
    piece item specimen board ^no$ index idx 圖片 图片 影像 圖像 图像 檔名 檔案 文件 條碼 条码 序列號 序列号
    編號 编号 序號 序号 件號 件号 零件 樣[品本] 样[品本]
""")
mentions_position = _test_for_words("index idx ^no$ 序號 序号")
mentions_outline = _test_for_words("encoded_pixels rle")
mentions_score = _test_for_words("""
    scores? prob\\w* ^p logits? anomaly distance dist error mse loss 分數 分数 得分 機率 概率
""")
mentions_confidence = _test_for_words(
    "conf confidence certainty (pred\\w*|max|top)_prob\\w* 置信 信心"
)
mentions_defect = _test_for_words("""
    anomal\\w+ abnormal defect(ive)? ng nok bad fail(ed|ure)? fault(y)? reject(ed)? flagged pred_score
    (above|over)_threshold 異常 异常 不良 缺陷 瑕疵 不合格
""")
mentions_good = _test_for_words("ok good normal pass(ed)? accept(ed)? (?<!不)良品 正常 (?<!不)合格")
is_negated = _test_for_words("no not non free without below 無 无 非")
CORNERS = [
    _test_for_words(names)
    for names in ("x_1 x_?min left", "y_1 y_?min top$", "x_2 x_?max right", "y_2 y_?max bottom")
]
_REJECT = re.compile(
    "ng|nok|nogo|notok|defect(ive)?|bad|fail(ed)?|reject(ed)?|anomaly|anomalous|abnormal|"
    "不良品?|不合格品?|異常|异常"
)
_DOUBTFUL = re.compile(
    "none|background|borderline|marginal|limit|(needs?)?review|限度.*|臨界|临界|無|无"
)


class TruthHint(IntEnum):
    """How strongly a column's name says that it holds the truth. Below 0, it suggests the model's answer."""

    MODEL = -2
    RESULT = -1
    NEITHER = 0
    LABEL = 1
    PERSON = 2
    REFERENCE = 3


def truth_hint(name: str) -> TruthHint:
    """Rates a column's name: `reference` is surely the truth, and `prediction` is surely the model's."""
    says_truth = mentions_reference(name) or mentions_person(name)
    if mentions_prediction(name) or mentions_model(name):
        return TruthHint.NEITHER if says_truth else TruthHint.MODEL
    if says_truth:
        return TruthHint.REFERENCE if mentions_reference(name) else TruthHint.PERSON
    if mentions_result(name):
        return TruthHint.RESULT
    return TruthHint.LABEL if mentions_class(name) else TruthHint.NEITHER


def meaning_of_high_value(name: str) -> str | None:
    """Gives `defect` for a name like `is_anomaly`, `good` for `p_ok`, and None if the name is unclear."""
    if is_negated(name) or mentions_defect(name) == mentions_good(name):
        return None
    return "defect" if mentions_defect(name) else "good"


def mentions_score_or_confidence(name: str) -> bool:
    return mentions_score(name) or mentions_confidence(name)


def is_reject_word(value: str) -> bool:
    return bool(_REJECT.fullmatch(letters(value)))


def is_verdict_word(value: str) -> bool:
    return reads_like_good(value) or is_reject_word(value)


def may_be_no_defect(value: str, good_classes: Iterable[str] = ()) -> bool:
    """Tells whether `init` must ask about a class, in place of listing it as a defect.

    It asks about more words than a run refuses, such as `ok_front` and `none`.
    """
    return (
        reads_like_good(value, good_classes)
        or is_unknown_word(value)
        or bool(_DOUBTFUL.fullmatch(letters(value)))
        or meaning_of_high_value(value) == "good"
    )
