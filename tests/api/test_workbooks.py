import io
import random
from contextlib import closing

import openpyxl
import pytest

from killgate.api.check_forms import CheckForms
from killgate.api.checks import Check, Choices
from killgate.api.setup import speaking, understand
from killgate.api.workbooks import TEMPLATES, blank_workbook
from killgate.common.language import LANGUAGES

OTHER = {"OK": "NG", "NG": "OK"}


def study_rows():
    chance = random.Random(1)
    for truth in ["OK", "NG"] * 15:
        yield [truth, *(OTHER[truth] if chance.random() < 0.1 else truth for _ in range(9))]


TEST = [["OK", "OK"]] * 40 + [["OK", "NG"]] * 3 + [["刮傷", "NG"]] * 9 + [["NG", "OK"]]
AUDIT = [["OK", "OK"], *[["OK", None]] * 4] * 50 + [["OK", "NG"], *[["OK", None]] * 4]
AUDIT += [["NG", "NG"]] * 20 + [["NG", "OK"]] * 4
STUDY = list(study_rows())
FILLED = {
    "test": (TEST, {"missed": 1, "overkilled": 3}),
    "study": (STUDY, {"missed": sum(row[1:].count("OK") for row in STUDY if row[0] == "NG")}),
    # One accepted part in five was checked, and one of those was defective.
    "audit": (AUDIT, {"miss_kill_rate": 5 / 25, "overkill_rate": 4 / 254}),
}


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("kind", TEMPLATES)
def test_a_filled_template_runs_with_no_answers(project, kind, language):
    rows, expected = FILLED[kind]
    with speaking(language), closing(CheckForms()) as forms:
        book = openpyxl.load_workbook(io.BytesIO(blank_workbook(TEMPLATES[kind])))
        for number, row in enumerate(rows, 1):
            book.active.append([f"{number:04}", *row])
        book.save("filled.xlsx")
        (check := Check.create("mine")).keep(Choices(paths={"labels": "filled.xlsx"}))
        form = forms.form(check)
        assert form.open_questions == []
        results = understand(form).results
    assert {key: results[key] for key in expected} == pytest.approx(expected)
    assert ("study" in results.document) == (kind == "study")
