"""What programs and people write in a cell when they have no value for it."""

import re

from .names import BLANK, fold
from .verdict_words import letters

_LIKE_A_BLANK = {"null", "(null)", "n/a", "n.a.", "nan", "<na>", BLANK}
_SIGNS_ALONE = re.compile(r"[-—–_?*/.]+")
# no message
_NOT_READ = """noread notread unread nocode nobarcode noid nosn noserial readerror readfail readfailed
    error na none nil unknown 無 无 空 未知 不明 未讀 未读 未讀取 未读取 無條碼 无条码 無序號 无序号 讀取失敗 读取失败
    讀碼失敗 读码失败 掃碼失敗 扫码失败"""
_NOT_READ_WORDS = frozenset(_NOT_READ.split())


def stands_for_blank(value: str) -> bool:
    """Tells whether a value is a way to write a blank, such as NULL, N/A, - or ?."""
    return fold(value) in _LIKE_A_BLANK or bool(_SIGNS_ALONE.fullmatch(fold(value)))


def is_placeholder(name: str) -> bool:
    """Tells whether an id or a unit names no real part, as when a barcode reader writes NOREAD."""
    return stands_for_blank(name) or letters(name) in _NOT_READ_WORDS


def names_no_defect(value: str) -> bool:
    """Tells whether a cell in a column of defect types is empty, or says so with a word such as none."""
    return stands_for_blank(value) or fold(value) in {"", "none", "nil", "na"}
