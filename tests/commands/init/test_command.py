"""The command: its options, its questions on a terminal, and what it refuses."""

import pytest

from killgate.commands.init import command

from ...workbooks import saved, workbook
from .support import CONFIG, RIGHT, counts, init, open_keys, table, written

FILES = {"l.csv": table("id,label", "s{n},{truth}"), "p.csv": table("id,pred", "s{n},{answer}")}


@pytest.fixture
def terminal(monkeypatch):
    monkeypatch.setattr(command, "_is_terminal", lambda: True)


def test_the_good_class_is_never_guessed(project):
    done = init(project, FILES, "l.csv p.csv")
    assert (done.exit_code, open_keys()) == (0, ["classes.good"])
    assert "OK (7), NG (5)" in done.stdout
    config = project.folder / CONFIG
    config.write_text(config.read_text().replace("good: ???", "good: OK"))
    assert counts(project) == RIGHT


def test_a_terminal_is_asked_until_the_answer_is_valid(project, terminal):
    files = {"run.csv": table("id,a,b,score", "{n},{truth},{answer},{score}") + "13,PASS,OK,0\n"}
    done = init(project, files, "run.csv run.csv", input="c\na\nOK\nfine\ngood\n")
    assert ("There is no column c" in done.stdout, "Answer one of" in done.stdout) == (True, True)
    assert written()["classes"] == {"good": ["OK", "PASS"], "defects": ["NG"]}
    assert counts(project) == RIGHT | {"good": 8}


def test_enter_leaves_a_question_open_and_ctrl_d_writes_nothing(project, terminal):
    assert init(project, FILES, "l.csv p.csv", input="").exit_code == 2
    assert not (project.folder / CONFIG).exists()
    assert init(project, FILES, "l.csv p.csv", input="\n").exit_code == 0
    assert open_keys() == ["classes.good"]


def test_set_gives_any_key_and_keeps_the_other_starter_gates(project):
    init(project, FILES, "l.csv p.csv --good OK --set gates.miss_kill_rate.max=50% --set title=A")
    assert written()["gates"] == {"miss_kill_rate": {"max": "50%"}, "overkill_rate": {"max": "5%"}}
    assert written()["title"] == "A"


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("--good fine", "no label is fine"),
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


@pytest.mark.parametrize("content", ["", "\n\n", "id,label\n", "a,a\nx,y\n", "[]", b"\xff\x00\x01"])
@pytest.mark.parametrize("name", ["x.csv", "x.json", "x.xlsx", "x.parquet"])
def test_a_file_with_no_table_gets_a_message(project, name, content):
    done = init(project, FILES | {name: content}, f"{name} p.csv --good OK")
    assert (done.exit_code, "fault in killgate" in done.stderr) == (2, False), done.stderr


def test_init_never_overwrites(project):
    config = project.write(CONFIG, "mine")
    assert init(project, FILES, "l.csv p.csv --good OK").exit_code == 2
    assert config.read_text() == "mine"


def test_init_names_its_own_option_for_an_encoding(project):
    files = FILES | {"p.csv": FILES["p.csv"].replace("pred", "预测").encode("gbk")}
    assert "--encoding" in init(project, files, "l.csv p.csv --good OK").stderr


def test_each_role_takes_its_own_sheet_and_equal_sheets_are_asked(project):
    book = workbook([["Notes on week 12"]], "notes")
    for title, name in (("truth", "l.csv"), ("model", "p.csv")):
        sheet = book.create_sheet(title)
        for line in FILES[name].split():
            sheet.append(line.split(","))
    init(project, {"a.xlsx": saved(book)}, "a.xlsx a.xlsx --good OK")
    assert counts(project) == RIGHT
    (project.folder / CONFIG).unlink()
    book.copy_worksheet(book["model"])
    init(project, {"a.xlsx": saved(book)}, "a.xlsx a.xlsx --good OK")
    assert open_keys() == ["predictions.sheet"]
