"""Blank Excel workbooks. A filled one needs no answers, since the page knows its headings."""

import io
from dataclasses import dataclass
from itertools import product

from ..common.language import LANGUAGES, catalogue, tr, tr_later
from .setup import Answer, Form

_SERIAL = tr_later("Serial number")
_MODEL = tr_later("Model result")
_AUDITED = tr_later("True result (blank if not audited)")
_LAST_ROW = 1_048_576


@dataclass(frozen=True)
class Template:
    """The first column names the part, and the others hold verdicts. Pass each text to `tr`."""

    title: str
    advice: str
    headings: tuple[str, ...]


TEMPLATES = {
    "test": Template(
        tr_later("Test of a model"),
        tr_later(
            "Write one row for each part. Write OK for a good part, and NG or the defect's name."
        ),
        (_SERIAL, tr_later("True result"), _MODEL),
    ),
    "study": Template(
        tr_later("Gauge study"),
        tr_later(
            "Write one row for each part, with OK or NG. A-1 is the first trial of appraiser A."
        ),
        (
            _SERIAL,
            tr_later("Reference"),
            *(f"{appraiser}-{trial}" for appraiser in "ABC" for trial in (1, 2, 3)),
        ),
    ),
    "audit": Template(
        tr_later("Line audit"),
        tr_later(
            "List every part that was made. Check all the rejects, and a random share of the "
            "accepted parts. Write OK or NG."
        ),
        (_SERIAL, _MODEL, _AUDITED),
    ),
}


def blank_workbook(template: Template) -> bytes:
    """It has one sheet and no example rows, which could be left in and counted."""
    from openpyxl import Workbook
    from openpyxl.styles import Font, PatternFill
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet.datavalidation import DataValidation

    book = Workbook()
    sheet = book.worksheets[0]
    sheet.title, sheet.freeze_panes = tr(template.title), "B2"
    for number, heading in enumerate(map(tr, template.headings), 1):
        cell = sheet.cell(1, number, heading)
        cell.font, cell.fill = Font(bold=True), PatternFill("solid", fgColor="EAF0FB")
        column = sheet.column_dimensions[get_column_letter(number)]
        column.width = 24 if number == 1 else max(10, len(heading.encode()) + 4)
        # As text, a serial number keeps its zeros and all its digits.
        column.number_format = "@"
    verdicts = DataValidation(
        type="list", formula1='"OK,NG"', prompt=tr(template.advice), showInputMessage=True
    )
    verdicts.add(f"B2:{get_column_letter(len(template.headings))}{_LAST_ROW}")
    sheet.add_data_validation(verdicts)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def answers_for_template(form: Form) -> dict[str, Answer]:
    """Gives the answers that a template has settled, if the files have a template's headings."""
    for template, language, preview in product(TEMPLATES.values(), LANGUAGES, form.previews):
        if set(map(catalogue(language).gettext, template.headings[:3])) <= set(preview.headings):
            why_blank: dict[str, Answer] = {"labels.missing": "estimate"}
            return {"classes.good": ["OK"], **(why_blank if _AUDITED in template.headings else {})}
    return {}
