"""The usual names of some kinds of column.

A heading must match a whole name of a list. The forms of a name, such as `num_boards`, are only a
hint, so the caller must look at the column's values too.
"""

import re

from .names import fold, spaced_words


def _spellings(names: str) -> frozenset[str]:
    """Gives each name in all its spellings: serial_no, "serial no", "serial-no" and "serialno"."""
    return frozenset(
        name.replace("_", joint) for name in names.split() for joint in ("_", " ", "-", "")
    )


_SERIALS = """serial serial_no serial_no. serial_number serial_num serial_id sn s/n barcode bar_code
    part_id 流水號 流水号 序號 序号 序列號 序列号 產品序號 产品序号 產品序列號 产品序列号 條碼 条码 條形碼 条形码"""
_PARTS = """board board_id board_no board_sn board_serial panel panel_id panel_no pcb pcb_id pcb_sn unit_id
    part_serial part_sn workpiece wafer wafer_id 板號 板号 板條碼 板条码 工件 工件號 工件号 工件編號 工件编号"""

ID_NAMES = _spellings(f"""{_SERIALS} file file_name file_path path image image_id image_name image_path
    image_file img img_id img_name img_path sample sample_id sample_no uuid part part_serial part_sn
    編號 编号 檔名 檔案 檔案名稱 文件 文件名 文件名称 圖片 图片 圖檔 影像 图像 圖片名稱 图片名称 樣本編號 样本编号""")
# no message
COUNT_NAMES = _spellings("""count counts cnt qty qty. q'ty quantity pcs pieces n freq frequency
    數量 数量 件數 件数 個數 个数 片數 片数 筆數 笔数 次數 次数 計數 计数""")
PART_NAMES = _spellings(f"{_SERIALS} {_PARTS}")
APPRAISER_NAMES = _spellings("""operator operator_id appraiser inspector inspector_id rater assessor
    檢驗員 检验员 檢查員 检查员 作業員 作业员 操作員 操作员 評價人 评价人 評價者 评价者
    質檢員 质检员 測量員 测量员 人員 人员""")
LOT_NAMES = _spellings("""lot lot_id lot_no lot_no. lot_number batch batch_id batch_no batch_number
    work_order 批 批號 批号 批次 批次號 批次号 生產批號 生产批号 工單 工单 工單號 工单号""")


def is_named_like(name: str, usual_names: frozenset[str]) -> bool:
    """Tells whether a heading is in one of the lists above, in any letter case."""
    return fold(name) in usual_names


# no message
_COUNT_FORMS = re.compile(
    r"""\b(counts?|cnt|qty|quantity|pcs|pieces|freq|frequency|(no|nr|number)\ of)\b
    | ^(n|nb|num)\  | ^(num|number|total|amount)$
    | \b(n|num)?(board|panel|pcb|pcba|wafer|die|chip|unit|part|piece|image|sample|item|product
        |workpiece|module|component|sheet|case|row|record)(s|count|qty)\b
    | (?<![分參参係系指讀读函常變变序])[數数][量目]?(\ |$)""",
    re.VERBOSE,
)
# no message
_VIEW_FORMS = re.compile(
    r"\b(view|camera|cam|side|face|surface|angle|light|lighting|fov|roi|tile)\b"
    "|視角|视角|視野|视野|相機|相机|鏡頭|镜头|角度|光源|面別|面别|板面|正反面"
)
# no message
_IMAGE_FORMS = re.compile(
    r"\b(image|img|picture|pic|photo|frame|shot|file)(name|path|id)?\b|\bpath\b"
    "|影像|照片|[圖图][片像檔档號号]|檔名|檔案|文件|路徑|路径"
)


def may_name_a_count(name: str) -> bool:
    """True for `boards`, `num_boards`, `BoardCount` and `板數`, but not for `分數`, which is a score."""
    # N° is a part's number in French and Italian.
    return bool(_COUNT_FORMS.search(_words(re.sub("(?i)\\bn[°º]", "", name))))


def may_name_a_view(name: str) -> bool:
    """True for `side`, `camera_id` and `視角`."""
    return bool(_VIEW_FORMS.search(_words(name)))


def may_name_an_image(name: str) -> bool:
    """True for `image`, `FileName` and `圖片路徑`."""
    return bool(_IMAGE_FORMS.search(_words(name)))


def _words(name: str) -> str:
    """Gives `board count` for `BoardCount`, `board_count` and `Board (count)`."""
    return spaced_words(re.sub("(?<=[a-z])(?=[A-Z])", " ", name))
