"""Where the page puts a refusal."""

import pytest

from killgate.common.language import LANGUAGES, speaking
from killgate.ui.sections import arrange

from ..questions.support import form_of, table


@pytest.mark.parametrize("language", LANGUAGES)
def test_beside_its_question_a_refusal_does_not_start_with_the_key(project, language):
    files = {
        "labels.csv": table("id,label", "s{n},{truth}"),
        "model.csv": table("id,station,pred", "s{n},A,{answer}") + "s1,B,NG\n",
    }
    answers = {"classes.good": ["OK"], "predictions.repeated": "$other"}
    with speaking(language):
        form = form_of(project, files, answers)
        sections, unsettled = arrange(form, answers, [], {})
    [field] = [field for section in sections for field in section.fields if field.problems]
    assert (field.question.name, unsettled) == ("predictions.where", [])
    assert form.problems[0].endswith(field.problems[0])
    assert "predictions.where" not in field.problems[0]
