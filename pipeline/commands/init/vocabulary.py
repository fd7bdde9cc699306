"""What a column's name says of it. `names_id("serial")` looks for a usual word for an id."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from enum import IntEnum
from functools import lru_cache

from ...common.verdict_words import is_unknown_word, letters, reads_like_good


@lru_cache(maxsize=4096)
def words_of(name: str) -> list[str]:
    """`gtLabel_2` is gt, label and 2. A run of Chinese is one word."""
    pattern = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[^\W\da-zA-Z_]+"
    return [word.lower() for word in re.findall(pattern, unicodedata.normalize("NFKC", name[:200]))]


def _any_of(patterns: str) -> Callable[[str], bool]:
    """A test for whether a name has one of these words.

    Latin words match whole, and Chinese ones anywhere. `_` stands for a space between words.
    """
    options = (rf"\b{word}\b" if word.isascii() else word for word in patterns.split())
    search = re.compile("|".join(options).replace("_", " ")).search
    return lambda name: bool(search(" ".join(words_of(name))))


names_reference = _any_of("""
    true truth gt groundtruth ytrue y_test y_val actual target reference ^ref$ standard master golden
    expected real (ref|correct|known)_(label|class|result|value) 基準 基准 真值 真實 真实 標準 标准 實際 实际
""")
names_person = _any_of("""
    human manual expert annotat\\w+ ^labell?ed(_as)?$ 人工(?!智) 標註 标注 標注 目[檢检視视]
    (?<!ai_)(?<!模型|算法|智能|智慧)[複复覆復][判檢检]
""")
names_class = _any_of("""
    labels? class(es|name)? cls category defects? ^y$ choices? 標籤 标签 類別 类别 缺陷 不良
""")
names_result = _any_of("""
    results? verdict decision status judge?ment rating call response assessment 判定 判斷 判断 初判 結果 结果
""")
names_prediction = _any_of("""
    y?pred\\w* y_?hat guess output inference detected flagged (above|over)_threshold is_anomalous
    預測 预测 推論 推理 機判 机判 人工智
""")
names_model = _any_of(
    "ai aoi avi model machine(?!_(fail|fault|defect)\\w*) auto system vision 模型 算法 機台 机台 機器 机器 設備 设备"
)
# Whether the model was right, which is no class.
names_outcome = _any_of("""
    (in)?correct(ly)?(?!_(label|class|result|value)) accurate match(es|ed)? error wrong mistake hit
    agree\\w* misclassified missed escape overkill tp fp fn tn (true|false)_(positive|negative)
    正確 正确 一致 誤判 误判 漏 過殺 过杀
""")
# A second look, which may be a person's or a model's.
names_check = _any_of("""
    review\\w* verif\\w+ confirm\\w* re_?(check|inspect|judg)\\w* audit final [ifo]?qc qa operator inspector
    確認 确认 [複复覆審审]核 [終终] 品[保管檢检] 質檢 质检 [員员]
""")
# Who judged a sample, when or where, which is no judgement.
names_circumstance = _any_of("""
    by$ user(name)? time(stamp)? date station [員员]$ [判檢检核]人$ 工號 工号 時間 时间 日期 站$ 工位
""")
names_other_model = _any_of("baseline old previous second_(pred|guess)\\w* 舊 旧")
names_product = _any_of("product category object 產品 产品 機種 机种 料號 料号")
names_panel = _any_of("panel wafer 拼板 大板 晶圓 晶圆")
names_piece = _any_of("board pcb die unit piece 子板 小板 單板 单板 晶粒")
names_appraiser = _any_of("""
    appraiser operator inspector rater assessor judge who [檢检][驗验查測测][員员] 評價人 评价人 [操作][作業业][員员者]
""")
names_trial = _any_of("trial repeat repetition rep replicate round attempt 次 試驗 试验 輪 轮")
names_split = _any_of("split subset ^set$ partition ^phase$")
names_setting = _any_of("""
    line lot batch machine station camera cam shift fold seed epoch cavity supplier version model
    width height count threshold thresh time\\w* latency ms sec date train test val valid mask
    線別 线别 批 機台 机台 班 工站 閾值 阈值 時間 时间
""")
names_id = _any_of("""
    id uid name file\\w* \\w*path image\\w* img\\w* photo source_ref sample serial sn barcode part
    piece item specimen board ^no$ index idx 圖片 图片 影像 圖像 图像 檔名 檔案 文件 條碼 条码 序列號 序列号
    編號 编号 序號 序号 件號 件号 零件 樣[品本] 样[品本]
""")
names_position = _any_of("index idx ^no$ 序號 序号")
names_outline = _any_of("encoded_pixels rle")
names_score = _any_of("""
    scores? prob\\w* ^p logits? anomaly distance dist error mse loss 分數 分数 得分 機率 概率
""")
names_confidence = _any_of("conf confidence certainty (pred\\w*|max|top)_prob\\w* 置信 信心")
names_defect = _any_of("""
    anomal\\w+ abnormal defect(ive)? ng nok bad fail(ed|ure)? fault(y)? reject(ed)? flagged pred_score
    (above|over)_threshold 異常 异常 不良 缺陷 瑕疵 不合格
""")
names_good = _any_of("ok good normal pass(ed)? accept(ed)? (?<!不)良品 正常 (?<!不)合格")
is_negated = _any_of("no not non free without below 無 无 非")
CORNERS = [
    _any_of(names)
    for names in ("x_1 x_?min left", "y_1 y_?min top$", "x_2 x_?max right", "y_2 y_?max bottom")
]
_REJECT = re.compile(
    "ng|nok|nogo|notok|defect(ive)?|bad|fail(ed)?|reject(ed)?|anomaly|anomalous|abnormal|"
    "不良品?|不合格品?|異常|异常"
)
_DOUBTFUL = re.compile(
    "none|background|borderline|marginal|limit|(needs?)?review|限度.*|臨界|临界|無|无"
)


class Lean(IntEnum):
    """How much a name says that its column is the truth, and not the model's answer."""

    MODEL = -2
    RESULT = -1
    NEITHER = 0
    LABEL = 1
    PERSON = 2
    REFERENCE = 3


def lean(name: str) -> Lean:
    says_truth = names_reference(name) or names_person(name)
    if names_prediction(name) or names_model(name):
        return Lean.NEITHER if says_truth else Lean.MODEL
    if says_truth:
        return Lean.REFERENCE if names_reference(name) else Lean.PERSON
    if names_result(name):
        return Lean.RESULT
    return Lean.LABEL if names_class(name) else Lean.NEITHER


def high_means(name: str) -> str | None:
    """`defect` or `good`, if the name of a flag or a score says which."""
    if is_negated(name) or names_defect(name) == names_good(name):
        return None
    return "defect" if names_defect(name) else "good"


def names_score_or_confidence(name: str) -> bool:
    return names_score(name) or names_confidence(name)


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
        or high_means(value) == "good"
    )
