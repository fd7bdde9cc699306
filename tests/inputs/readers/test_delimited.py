"""Delimited text as people save it, and the ways in which an engine left alone would misread it."""

import gzip
import os
import tempfile

import pytest

from killgate.engine import DuckDB

from ...support import LABELS, ONE_TABLE
from ...workbooks import saved, workbook

SCORED = "predictions: {path: predictions.csv, score: score, threshold: 0.5}"


def four(results):
    return (results["samples"], results["overkilled"], results["missed"]) == (4, 1, 1)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + LABELS.replace("\n", "\r\n"),
        LABELS.replace("\n", "\r"),
        LABELS.replace("\n", "\r\r\n"),
        "id,label\na,OK\r\nb,OK\rc,NG\nd,NG",
        LABELS.replace(",", "\t"),
        LABELS.replace(",", " | "),
        LABELS.replace("\n", ",\n"),
        LABELS.replace("label", "label,"),
        LABELS + "\x1a",
        "sep=;\n" + LABELS.replace(",", ";"),
        '"Audit, week 12"\nBy the 5" gauge,\n\n' + LABELS + "\n , \n,\n\t\n",
        '"id","label"\n"a","OK"\n"b", "OK"\n"c" ,"NG"\n"d","NG"\n',
        "Label\u3000,ID\nok,\ta\t\nＯＫ,\u3000b\nng ,c\xa0\nNg,d\n",
        ',id,"note\n(free text)",label\n0,a,,OK\n1,b,"x, y",OK\n2,c,5" long,NG\n3,d,"""",NG\n',
    ],
)
def test_a_saved_file_gives_the_clean_result(project, text):
    assert four(project.files(text).evaluate())


@pytest.mark.parametrize("encoding", ["gbk", "big5", "utf-16", "utf-16-le"])
def test_an_encoding_must_be_stated(project, encoding):
    project.files().write(
        "labels.csv", "id,label,判定\na,OK,良\nb,OK,良\nc,NG,不良\nd,NG,不良\n", encoding
    )
    assert "labels.encoding" in project.error()
    assert four(project.evaluate(f"labels: {{path: labels.csv, encoding: {encoding}}}"))


@pytest.mark.parametrize("encoding", ["utf-8", "gbk"])
def test_a_workbook_that_was_renamed_is_no_matter_of_encoding(project, encoding):
    project.files().write("labels.csv", saved(workbook([["id", "label"], ["a", "OK"]])))
    assert "is a workbook" in project.error(f"labels: {{path: labels.csv, encoding: {encoding}}}")


def test_a_bad_byte_far_down_is_found_with_its_line(project):
    rows = "".join(f"{number},OK\n" for number in range(9000))
    project.files().write("labels.csv", f"id,label\n{rows}x,划伤\n", "gbk")
    assert "labels.csv, line 9002, is not utf-8" in project.error()


def test_gzip_whole_and_cut_off(project):
    packed = gzip.compress(LABELS.encode())
    project.files().write("labels.CSV.GZ", packed)
    assert four(project.evaluate("labels: {path: labels.CSV.GZ}"))
    project.write("labels.CSV.GZ", packed[:-12])
    assert "cut off" in project.error("labels: {path: labels.CSV.GZ}")


def test_no_header_skip_and_whitespace(project):
    project.files().write("list.txt", "made today\n\n  a   0\nb\t0\n\nc 1\nd 1\n")
    keys = "header: false, skip: 2, id: 1, class: 2, names: [OK, NG]"
    assert four(project.evaluate(f"labels: {{path: list.txt, separator: whitespace, {keys}}}"))
    assert "separator: whitespace" in project.error(f"labels: {{path: list.txt, {keys}}}")


@pytest.mark.parametrize(
    ("name", "text", "setting"),
    [
        ("run.csv", "a,OK,OK\nb,NG,NG\n", "header: false"),
        ("run.csv", "id label prediction\na OK OK\n", "separator: whitespace"),
        ("run.csv", "z,NG,NG\nid,label,prediction\na,OK,OK\n", "skip: 1"),
        ("run.csv", "a,OK,OK\n" * 60 + "id,label,prediction\n", "skip"),
        ("run.json", '{"val": [ROW], "test": [ROW]}', "records"),
    ],
)
def test_a_hint_names_the_key_of_each_input_that_reads_the_file(project, name, text, setting):
    project.write(name, text.replace("ROW", '{"id": "a", "label": "OK", "prediction": "OK"}'))
    error = project.error(f"labels: {{path: {name}}}\npredictions: {{path: {name}}}")
    assert f"labels.{setting} and predictions.{setting}" in error


def test_decimal_commas_without_a_header(project):
    project.files(predictions="a;0,1\nb;0,75\nc;1,5e-1\nd;1,000\n")
    assert four(
        project.evaluate(
            "predictions: {path: predictions.csv, header: false, id: 1, score: 2, threshold: 0.5}"
        )
    )


def test_a_comma_that_may_mark_thousands_is_refused(project):
    project.files(predictions='id,score\na,0.1\nb,"1,200"\nc,0.2\nd,0.9\n')
    assert "line 3, column score: '1,200'" in project.error(SCORED)


def test_such_a_comma_is_refused_where_it_would_decide_a_bin(project):
    project.files('id,label,size\na,OK,\nb,OK,\nc,NG,"1,200"\nd,NG,900\n')
    config = "slices: {size: {column: size, bins: [%s]}}"
    assert "line 4, column size: '1,200'" in project.error(config % 500)
    assert project.evaluate(config % 2)["slices"]["size"]["<2"]["missed"] == 1


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (
            "id,label\na,OK,1\nb,OK\nc\nd,NG\n",
            ["2 rows", "line 2: 3 fields, not 2", "line 4: 1 field, not 2"],
        ),
        ("id,label,note\na,OK,\nb,OK,\nc,NG,\nd,NG", ["line 5: 2 fields, not 3", "cut off"]),
        ('id,label\na,OK\nb,"OK\nc,NG\nd,NG\n', ["line 3: a quote is never closed"]),
        (
            'id,label,note\na,OK,"5\nb,OK,\nc,NG,7"\nd,NG,\n',
            ["line 2: a quote joins 3 whole rows into one"],
        ),
        ('id,label\na,OK\n"b\nx",OK\nc,NG\nd,NG\n', ["line break in the id", "line 3"]),
        ('id,label\na,OK\nb,"O\nK"\nc,NG\nd,NG\n', ["line break", "line 3, column label"]),
        ("a,OK\nb,OK\nid,label\nc,NG\nd,OK\n", ["line 1 looks like a sample", "labels.skip"]),
        ("z,dent\n" + LABELS, ["line 1 looks like a sample", "Only if none", "labels.skip: 1"]),
        ("Audit\n,NG\n" + LABELS, ["line 2 looks like a sample"]),
        (
            "".join(f"{n},OK\n" for n in range(60)) + LABELS,
            ["skip instead, but only if no sample is above"],
        ),
        ("id,label,LABEL\na,OK,NG\n", ["two columns named 'label'"]),
        (
            "title\n\nid,label\n\na,OK\n\n\n ,OK\nc,NG\nd,NG\n",
            ["blank id", "labels.csv, line 8, column id"],
        ),
        ("id,label,note\na,OK,\nb,OK,\nc,NG,\nd,NG,\n,,lost\n", ["blank id", "line 6"]),
        (LABELS + "id,label\n", ["a second copy of the header", "line 6"]),
        (
            'id,label,"note\na,OK,x\nb,OK,5"\nc,NG,x\nd,NG,x\n',
            ["line 1: There is a stray quote in the header"],
        ),
        (
            "id,label\n" + "".join(f"{n},OK\n" for n in range(3)) + "é\0x,OK\n",
            ["null byte in the id", "line 5"],
        ),
        ("", ["labels.csv has no rows"]),
        ("id,label\n\n,\n", ["labels.csv has no rows"]),
    ],
)
def test_a_damaged_file_is_refused_with_its_line(project, text, said):
    error = project.files(text).error()
    assert all(words in error for words in said), error


@pytest.mark.parametrize("unused", [0, 30])
def test_empty_rows_are_passed_over_and_keep_the_line_numbers_right(project, unused):
    rows = ["id,label", "a,OK", " ,", "b,OK", ",\u3000", "c,NG", "d,NG"]
    text = "".join(row + "," * unused + "\n" for row in rows)
    assert four(project.files(text).evaluate())
    assert "line 7, column label" in project.files(text.replace("d,NG", "d,")).error()


def test_a_large_file_that_needs_repair_keeps_every_row(project):
    rows = "".join(f"{'long/' * 40}{number},OK,OK\n" for number in range(350_000))
    project.write("run.csv", f"id,label,prediction\r\n{rows}")
    assert project.evaluate(ONE_TABLE)["samples"] == 350_000


@pytest.mark.parametrize("width", [1_500, 10_000])
def test_a_very_wide_file(project, width):
    lines = LABELS.splitlines()
    assert four(project.files("".join(line + ',"x"' * width + "\n" for line in lines)).evaluate())


def test_records_of_several_lines_are_counted(project):
    results = project.files('id,label,note\na,OK,"one\ntwo"\nb,OK,\nc,NG,\nd,NG,\n').evaluate()
    assert four(results)
    assert results["audit"]["multiline_records"] == {"labels": 1, "predictions": 0}


def test_no_comment_sign_and_no_other_quote(project):
    project.files(
        "id,label\n#1,OK\n'b,OK\nc',NG\n#,NG\n", "id,prediction\n#1,OK\n'b,NG\nc',OK\n#,NG\n"
    )
    assert four(project.evaluate())


@pytest.mark.parametrize(
    "name", ["label=NG/l.csv", "l[1].csv", "l?.csv", "l*.csv", "it's {a}.csv", "~/l.csv"]
)
def test_a_path_is_only_a_path(project, name):
    project.files().write("l1.csv", "id,label\nother,OK\n")
    project.write(name, LABELS)
    assert four(project.evaluate(f'labels: {{path: "{name}"}}'))


def test_shards_may_differ_in_order_separator_and_titles(project):
    project.files().write("shards/1.csv", "id,label\na,OK\n")
    project.write("shards/2.csv", "label,id\nOK,b\n")
    project.write("shards/3.csv", "Night shift\nid;x;label\nc;1;NG\n")
    project.write("shards/4.csv", "id,label\nd,NG\n")
    project.write("shards/5.csv", "id,label\n")
    results = project.evaluate(
        "labels: {path: [shards/*.csv, shards/1.csv]}\nslices: {shard: $file}"
    )
    assert four(results)
    assert results.slices["shard"]["missed"].to_dict() == {
        f"shards/{n}.csv": n == 3 for n in range(1, 5)
    }
    assert "first file of labels doesn't" in project.error(
        "labels: {path: shards/*.csv}\nslices: x"
    )
    project.write("shards/4.csv", "id,label\n\nd,\n")
    assert "shards/4.csv, line 3, column label" in project.error(
        "labels: {path: shards, format: csv}"
    )


@pytest.mark.parametrize(
    "score", ["nan", "NaN", "inf", "-Infinity", "1e999", "1_0", "", "87%", "+-1", "0x1"]
)
def test_a_score_must_be_a_finite_number(project, score):
    project.files(predictions=f"id,score\na,0.1\nb,0.7\nc,{score}\nd,0.9\n")
    assert f"predictions.csv, line 4, column score: '{score}'" in project.error(SCORED)


def test_a_value_must_match_its_pattern(project):
    error = project.files().error(
        "labels: {path: labels.csv, id: {column: id, pattern: '([abd])'}}"
    )
    assert "doesn't match the pattern" in error
    assert "line 4, column id: 'c'" in error


def test_the_engine_downloads_nothing_and_spills_to_its_own_folder(tmp_path):
    engine = DuckDB(tmp_path, None)
    names = ["autoinstall_known_extensions", "autoload_known_extensions", "temp_directory"]
    settings = engine.rows("SELECT " + ", ".join(f"current_setting('{name}')" for name in names))
    assert settings == [(False, False, str(tmp_path / "spill"))]


def test_a_run_leaves_no_temporary_file(project, tmp_path_factory, monkeypatch):
    scratch = tmp_path_factory.mktemp("scratch")
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    project.files("title\n" + LABELS).evaluate()
    project.files("title\n" + LABELS + "e\n").error()
    assert not list(scratch.iterdir())
    assert sorted(os.listdir()) == ["config.yaml", "labels.csv", "predictions.csv"]  # noqa: PTH208


def test_one_file_for_both_inputs_needs_its_encoding_in_both(project):
    project.write("run.csv", "label,prediction\n良品,良品\n", "gbk")
    error = project.error("labels: {path: run.csv}\npredictions: {path: run.csv}")
    assert "labels.encoding and predictions.encoding to gbk" in error
