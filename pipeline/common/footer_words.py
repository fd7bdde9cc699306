"""The words that stand under a table, such as 審核 or Average. Totals are in `total_words`."""

import re

from .names import fold
from .total_words import is_total
from .verdict_words import letters

# No part and no defect has one of these as its whole name.
PLAIN_TOTALS = ("Total", "Subtotal", "合計", "合计", "小計", "小计", "總計", "总计")
_IN_CHINESE = """審核 审核 審查 审查 核准 核準 批准 製表 制表 編制 编制 填表 承辦 經辦 经办 確認 确认 複核 覆核 复核
    檢驗 检验 檢查 检查 記錄 记录 紀錄 主管 組長 组长 課長 课长 經理 经理 品保 品管 簽名 签名 簽章 签章 簽字 签字"""
# no message
_IN_ENGLISH = "approved checked prepared reviewed verified inspected confirmed signed"
_SIGNATURES = frozenset(
    [
        *(word + person for word in _IN_CHINESE.split() for person in ("", "人", "者", "員", "员")),
        *(f"{word}by" for word in _IN_ENGLISH.split()),
        *("signature", "approver", "reviewer", "inspector", "supervisor", "manager"),
    ]
)
# no message
_NOTES_AND_RATES = """note notes remark remarks date average avg mean median max min yield 備註 备注 註 注
    說明 说明 日期 平均 平均值 最大值 最小值 良率 不良率 良品率 合格率 漏檢率 漏检率 過殺率 过杀率"""
_WORDS = _SIGNATURES | frozenset(_NOTES_AND_RATES.split())
_AMOUNT = re.compile(r"[-+\d][\d\s.,%/:-]*(pcs|ppm|[件個个片筆笔])?")
_FILE_NAME = re.compile(r".*\.[a-z]{3,4}")


def names_a_total(cell: str) -> bool:
    """True for `合計` and `Total: 120`, but not for an image called total.png."""
    return is_total(_before_the_colon(cell)) and not _FILE_NAME.fullmatch(fold(cell))


def is_footer_word(cell: str) -> bool:
    """True for `審核: 陳`, `Approved by` and `Average`."""
    return letters(_before_the_colon(cell)) in _WORDS


def can_be_no_class(cell: str) -> bool:
    """True for `合計` and `審核: 陳`. It is false for `total loss` and `date`, which may be defects."""
    is_a_total = letters(_before_the_colon(cell)) in map(fold, PLAIN_TOTALS)
    return is_a_total or (":" in fold(cell) and is_footer_word(cell))


def is_signature(cell: str) -> bool:
    return letters(_before_the_colon(cell)) in _SIGNATURES


def is_amount(cell: str) -> bool:
    """True for a count, a share or a date, such as `120 pcs`, `2.5%` and `2026/11/4`."""
    return bool(_AMOUNT.fullmatch(fold(cell)))


def _before_the_colon(cell: str) -> str:
    return fold(cell).partition(":")[0]
