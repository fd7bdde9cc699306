"""The usual names of columns, likeliest first."""

import re
from collections.abc import Iterable

from ...common.names import fold


def _words(text: str) -> list[str]:
    return text.split()


IDS = _words("""
    id imagepath filename filepath image imagename imageid img imgpath path file sourceref source
    sampleid sample serial serialnumber sn partid name 图片 圖片 图片名 圖片名稱 图片名称 图片路径
    圖片路徑 图像 影像 文件名 檔名 檔案名稱 条码 條碼 序列号 编号 編號 序号 序號
""")
TRUTHS = _words("""
    gtlabel groundtruth truelabel truth ytrue gt actual target anomalylabelmetadataclassname
    复判 複判 复判结果 複判結果 人工判定 人工复判 人工複判 真实标签 真實標籤 真值 标注 標註
""")
ANSWERS = _words("""
    prediction predlabel predictedlabel predictedclass predclass predicted pred ypred guess
    isanomalous labelnames0 classids0 预测 預測 预测结果 預測結果 ai判定 模型判定 机判 機判
""")
# These are a label in one file and a prediction in another.
CLASSES = _words("""
    label class classname category defect defecttype result verdict decision index
    判定 判定结果 判定結果 标签 標籤 类别 類別 缺陷 缺陷类型 缺陷類型 结果 結果
""")
DEFECT_SCORES = _words("predscore anomalyscore defectscore 异常分数 異常分數")
# This may be a defect score, or the confidence in whatever class was predicted.
SCORES = _words("score 分数 分數 得分")
CONFIDENCES = _words("prob probability confidence conf logit scores0 置信度 信心度")
REJECTS = _words("ng nok defect defective bad fail reject anomaly anomalous abnormal 不良 不良品")
# Only to tell a first sample from a header, never to choose the good class.
VERDICTS = {*REJECTS, *_words("ok good pass normal 良品")}
CORNERS = [
    _words("x1 xmin left"),
    _words("y1 ymin top"),
    _words("x2 xmax right"),
    _words("y2 ymax bottom"),
]
KNOWN = {*IDS, *TRUTHS, *ANSWERS, *CLASSES, *DEFECT_SCORES, *SCORES, *CONFIDENCES}


def word(name: str) -> str:
    return re.sub(r"[\s_.-]", "", fold(name))


def first_of(usual: Iterable[str], columns: Iterable[str]) -> str | None:
    by_word = {word(column): column for column in columns}
    return next((by_word[name] for name in usual if name in by_word), None)
