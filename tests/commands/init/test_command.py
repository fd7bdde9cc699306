"""The command: its options, its questions on a terminal, and what it writes away from one."""

import shlex

import pytest

from killgate.commands.init import command
from killgate.config import UNDECIDED, read_document
from killgate.config.document import leaves

from ...questions.support import RIGHT, counts, table

CONFIG = "configs/report.yaml"
FILES = {"l.csv": table("id,label", "s{n},{truth}"), "p.csv": table("id,pred", "s{n},{answer}")}
# Enter for the two limits and for the confidence.
LIMITS = "\n\n\n"


@pytest.fixture
def terminal(monkeypatch):
    monkeypatch.setattr(command, "_is_terminal", lambda: True)


def init(project, files, arguments, **options):
    for name, content in files.items():
        project.write(name, content)
    return project.cli("init", *shlex.split(arguments), **options)


def written():
    return read_document(CONFIG).content


def open_keys():
    return [".".join(path) for path, value in leaves(written()) if value == UNDECIDED]


def counts_of_a_run(project):
    done = project.cli("run")
    assert done.exit_code < 2, done.stderr
    return counts(project.output("results.json"))


def test_the_good_class_is_never_guessed(project):
    done = init(project, FILES, "l.csv p.csv")
    assert (done.exit_code, open_keys(), "OK, NG" in done.stdout) == (0, ["classes.good"], True)
    config = project.folder / CONFIG
    config.write_text(config.read_text().replace("good: ???", "good: OK"))
    assert counts_of_a_run(project) == RIGHT


def test_one_file_has_both_roles_and_init_says_what_it_counted(project):
    done = init(project, {"r.csv": table("label,pred", "{truth},{answer}")}, "r.csv --good OK")
    assert "5 defective and 7 good" in done.stdout
    assert counts_of_a_run(project) == RIGHT


def test_a_terminal_is_asked_until_the_answer_is_valid(project, terminal):
    files = {"run.csv": table("id,a,b", "{n},{truth},{answer}") + "13,PASS,OK\n"}
    done = init(project, files, "run.csv", input="c\na\nOK, PASS\n2\n3%\n\n\ny\n")
    assert "'c' is not one of the choices" in done.stdout
    assert written()["classes"] == {"good": ["OK", "PASS"], "defects": ["NG"]}
    assert written()["gates"]["miss_kill_rate"] == {"max": "3%"}
    assert counts_of_a_run(project) == RIGHT | {"good": 8}


def test_a_class_that_is_a_number_is_not_taken_for_the_number_of_a_choice(project, terminal):
    init(project, {"r.csv": table("label,pred", "{bad},{said}")}, "r.csv", input=f"1\n{LIMITS}\n")
    assert written()["classes"]["good"] == ["1"]


def test_a_user_who_meant_another_test_can_change_any_answer(project, terminal):
    files = {"r.csv": table("lot,label,pred", "A,{truth},{answer}") + "B,NG,OK\n"}
    done = init(project, files, "r.csv --good OK", input=f"{LIMITS}n\n5\nlot\nA\ny\n")
    assert done.stdout.index("6 defective") < done.stdout.index("5 defective")
    assert counts_of_a_run(project) == RIGHT


def test_a_refusal_offers_the_questions_that_settle_it(project, terminal):
    files = {"r.csv": "label,pred,qty\nOK,OK,6\nOK,NG,1\nNG,OK,2\nNG,NG,3\n"}
    done = init(project, files, "r.csv --good OK", input=f"1\n{LIMITS}1\n2\n\n")
    assert "refuses the test" in done.stdout
    assert counts_of_a_run(project) == RIGHT


def test_enter_leaves_a_question_open_and_ctrl_d_writes_nothing(project, terminal):
    assert init(project, FILES, "l.csv p.csv", input="").exit_code == 2
    assert not (project.folder / CONFIG).exists()
    assert init(project, FILES, "l.csv p.csv", input=f"\n{LIMITS}").exit_code == 0
    assert open_keys() == ["classes.good"]


def test_set_gives_any_key_and_keeps_the_other_starter_gates(project):
    init(project, FILES, "l.csv p.csv --good OK --set gates.miss_kill_rate.max=50% --set title=A")
    assert written()["gates"] == {"miss_kill_rate": {"max": "50%"}, "overkill_rate": {"max": "5%"}}
    assert written()["title"] == "A"


def test_the_language_is_spoken_and_written(project):
    done = init(project, FILES, "l.csv p.csv --good OK --language zh-TW")
    assert ("良品" in done.stdout, written()["language"]) == (True, "zh-TW")


@pytest.mark.parametrize("marker", [None, ".git/HEAD", ".dvc/config"])
def test_the_stages_and_gitignore_are_only_for_a_repository(project, marker):
    done = init(project, FILES | ({marker: ""} if marker else {}), "l.csv p.csv --good OK")
    assert ("stages:" in done.stdout) == (project.folder / ".gitignore").exists() == bool(marker)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("--good fine", "No part has the class 'fine'"),
        ("--good OK --set predictions.treshold=1", "Did you mean 'threshold'"),
        ("--good OK --set labels.class=lable", "Did you mean 'label'"),
        ("--good OK --set labels=l.csv", "labels"),
        ("--good OK --set gates=none", "gates"),
        ("--good OK --set labels.where=test", "labels.where"),
        ("--good OK --set labels.names=none.txt", "none.txt"),
        ("--good OK --set labels.class={column:label}", "no column"),
        ("--good OK --set classes.good.a=b", "good"),
        ("--good OK --encoding gbk --set labels.encoding=klingon", "unknown encoding"),
    ],
)
def test_a_slip_is_named_and_nothing_is_written(project, arguments, said):
    done = init(project, FILES, f"l.csv p.csv {arguments}")
    assert (done.exit_code, said in done.stderr) == (2, True), done.stderr
    assert "fault in killgate" not in done.stderr
    assert not (project.folder / CONFIG).exists()


def test_init_never_overwrites(project):
    config = project.write(CONFIG, "mine")
    assert init(project, FILES, "l.csv p.csv --good OK").exit_code == 2
    assert config.read_text() == "mine"


def test_an_encoding_is_asked_or_given_for_the_file_that_needs_it(project):
    files = FILES | {"p.csv": FILES["p.csv"].replace("pred", "预测").encode("gbk")}
    assert "not complete" in init(project, files, "l.csv p.csv --good OK").stdout
    assert open_keys() == ["predictions.encoding"]
    (project.folder / CONFIG).unlink()
    init(project, files, "l.csv p.csv --good OK --encoding gbk")
    assert counts_of_a_run(project) == RIGHT


def test_a_column_of_dates_brings_the_question_about_a_control_chart(project, terminal):
    days = [f"2026-11-{day:02},{cells}" for day in range(1, 9) for cells in ("OK,OK", "NG,OK")]
    files = {"r.csv": "\n".join(["date,label,pred", *days, "2026-11-09,NG,NG"])}
    init(project, files, "r.csv --good OK", input=f"date\n{LIMITS}y\n")
    assert "every: day" in (project.folder / CONFIG).read_text("utf-8")
