"""What a front end relies on: answers that can be kept, previews, and the question for a refusal."""

import json
import random

import pytest

from killgate import KillgateError
from killgate.api.setup import Setup, speaking, understand

from .support import form_of, open_names, question, table

OK = {"classes.good": ["OK"]}
RUN = {"run.csv": table("id,note,label,pred", "s{n},x{said},{truth},{answer}")}


def refusal(form):
    with pytest.raises(KillgateError) as raised:
        understand(form)
    return raised.value.problems[0]


def test_the_preview_marks_each_role_and_the_run_says_what_it_counted(project):
    form = form_of(project, RUN, OK)
    [preview] = form.previews
    assert preview.roles == ["Part", "", "True result", "Decision"]
    assert (preview.rows[0], preview.row_count) == (["s1", "x0", "OK", "OK"], 12)
    said = " ".join(understand(form).sentences)
    assert "5 defective and 7 good" in said
    assert "not used: note" in said


def test_saved_answers_fit_the_next_file_or_say_why_not(project):
    answers = json.loads(
        json.dumps(OK | {"labels.class": "label", "gates.overkill_rate.max": "７ %"})
    )
    project.write("run.csv", RUN["run.csv"])
    with Setup("run.csv") as setup:
        assert setup.form(answers).config["gates"]["overkill_rate"] == {"max": "7%"}
        project.write("run.csv", RUN["run.csv"].replace("label", "truth") + "s0,x,NG,OK\n")
        asked = question(setup.form(answers), "labels.class")
        assert (asked.is_open, "'label'" in asked.problem) == (True, True)
        assert understand(setup.form(OK)).results["missed"] == 3


@pytest.mark.parametrize("limit", ["2", "0.02", "101%", "two", "-1%"])
def test_a_limit_must_be_a_percentage(project, limit):
    form = form_of(project, RUN, OK | {"gates.miss_kill_rate.max": limit})
    assert open_names(form) == ["gates.miss_kill_rate.max"]
    assert "???" in refusal(form)


@pytest.mark.parametrize("language", ["en", "zh-TW", "zh-CN"])
def test_a_refusal_leads_to_its_questions_and_a_reason_lifts_it(project, language):
    files = {"run.csv": "label,pred,qty\nOK,OK,2\nOK,NG,1\nNG,NG,3\nNG,OK,1\n"}
    answers = OK | {"layout": "parts"}
    with speaking(language):
        form = form_of(project, files, answers)
        settling = [each.name for each in form.questions_for(refusal(form))]
    assert settling == ["layout", "assume.columns_are_not_needed"]
    answers[settling[1]] = "qty is the number of photographs."
    assert understand(form_of(project, files, answers)).results["samples"] == 4


def test_a_refusal_that_asks_for_a_cap_leads_to_that_limit(project):
    files = {"run.csv": RUN["run.csv"] + "".join(f"b{n},x,limit,OK\n" for n in range(6))}
    form = form_of(project, files, OK | {"true_class.limit": "borderline"})
    names = [each.name for each in form.questions_for(refusal(form))]
    assert "gates.audit.borderline.max" in names


def test_a_refusal_of_a_cell_leads_to_the_choice_of_its_column(project):
    form = form_of(project, {"run.csv": RUN["run.csv"] + ",x,OK,OK\n"}, OK)
    assert form.question_for(refusal(form)).name == "labels.id"


def test_the_questions_are_translated_but_keep_their_names(project):
    english = form_of(project, RUN, {})
    with speaking("zh-TW"):
        chinese = form_of(project, RUN, {})
    assert [each.name for each in chinese.questions] == [each.name for each in english.questions]
    assert not any(each.text.isascii() for each in chinese.questions)
    assert chinese.config["language"] == "zh-TW"


@pytest.mark.parametrize("content", ["", "id,label\n", "a,a\nx,y\n", "[]", b"\xff\x00\x01"])
@pytest.mark.parametrize("name", ["x.csv", "x.json", "x.xlsx"])
def test_a_file_with_no_table_is_never_ready(project, name, content):
    form = form_of(project, {name: content}, OK)
    assert form.problems or open_names(form) == ["labels.encoding"]


def test_any_choices_give_a_form_and_an_open_question_stops_a_run(project):
    line = "{n}.png,2026-11-0{bad}1,L{said},{n},{truth},{kind},{answer},{said},{score},{p_ok}"
    project.write("run.csv", table("file,time,line,n,label,kind,pred,flag,score,p_OK", line))
    dice = random.Random(0)
    with Setup("run.csv") as setup:
        for _ in range(12):
            answers = {}
            form = setup.form(answers)
            for _ in range(6):
                asked = dice.choice(form.open_questions or [q for q in form.questions if q.choices])
                values = [choice.value for choice in asked.choices] or ["1", "1%", "x"]
                answers[asked.name] = dice.choice(values)
                form = setup.form(answers)
                assert ("???" in form.config_text) == bool(form.open_questions), answers
