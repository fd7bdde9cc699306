"""What Windows does differently, simulated: its encodings, its arguments and its drives."""

import ntpath
import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from killgate.common.paths import relative_path
from killgate.config import read_document

from ..support import LABELS, PREDICTIONS, stages_in

BOTH = "labels: {path: r.csv, encoding: %s}\npredictions: {path: r.csv, encoding: %s}\nslices: 客戶"
# Plain Big5 lacks 碁 and €, and 功 ends with the byte of a backslash. Plain GBK lacks 𠀀 and 㐀.
WIDER = [("big5", "cp950", "恒碁€功"), ("gbk", "gb18030", "𠀀㐀"), ("GB2312", "gbk", "镕")]


def write_run(project, customer, codec):
    rows = f"id,客戶,label,prediction\na,{customer},OK,OK\nb,{customer},NG,OK\nc,{customer},NG,NG\n"
    project.write("r.csv", rows, codec)


@pytest.mark.parametrize(("encoding", "codec", "customer"), WIDER)
def test_an_encoding_has_all_the_characters_that_windows_saves(project, encoding, codec, customer):
    write_run(project, customer, codec)
    results = project.evaluate(BOTH % (encoding, encoding))
    assert results["slices"]["客戶"][customer]["missed"] == 1


@pytest.mark.parametrize(("encoding", "codec", "customer"), WIDER)
def test_init_writes_the_encoding_as_it_was_given(project, encoding, codec, customer):
    write_run(project, customer, codec)
    done = project.cli("init", "r.csv", "r.csv", "--good", "OK", "--encoding", encoding)
    assert done.exit_code == 0, done.stderr
    assert read_document("configs/report.yaml").content["labels"]["encoding"] == encoding
    project.cli("run")
    assert project.output("results.json")["missed"] == 1


@pytest.mark.parametrize("encoding", ["big5", "gbk"])
def test_an_error_names_the_encoding_as_the_config_does(project, encoding):
    write_run(project, "刮", "utf-8")
    error = project.error(BOTH % (encoding, encoding))
    assert f"is not {encoding} (" in error
    assert "If it was saved as UTF-8, set labels.encoding" in error


def test_a_quoted_glob_stays_one_argument(project):
    header, *rows = LABELS.splitlines()
    for number, row in enumerate(rows):
        project.write(f"l/{number}.csv", f"{header}\n{row}\n")
    project.write("p.csv", PREDICTIONS)
    as_on_windows = (
        "import os, types, typer.core; from killgate.commands.cli import main; "
        "typer.core.os = types.SimpleNamespace(**vars(os) | {'name': 'nt'}); main()"
    )
    command = [sys.executable, "-c", as_on_windows, "init", "l/*.csv", "p.csv", "--good", "OK"]
    done = subprocess.run(command, capture_output=True, timeout=120)
    assert done.returncode == 0, done.stderr
    assert read_document("configs/report.yaml").content["labels"]["path"] == "l/*.csv"


@pytest.mark.parametrize("encoding", ["cp950", "cp1252", "utf-8"])
def test_the_printed_stages_name_a_chinese_path_in_any_encoding(project, encoding):
    paths = ["标注/標籤.csv", "𠀀é/p.csv"]
    project.write(".dvc/config", "")
    project.write(paths[0], LABELS)
    project.write(paths[1], PREDICTIONS)
    done = project.process(
        "init", *paths, "--good=OK", "--set=output=报告", PYTHONIOENCODING=encoding
    )
    printed = done.stdout.decode(encoding)
    stages = yaml.safe_load(stages_in(printed))["stages"]
    assert stages["report"]["deps"] == paths
    assert stages["gate"]["deps"] == ["报告/results.json"]


def test_a_path_on_another_drive_stays_whole(monkeypatch):
    monkeypatch.setattr(os.path, "relpath", ntpath.relpath)
    assert relative_path(Path("C:/plant/reports"), Path("C:/plant")) == Path("reports")
    assert relative_path(Path("D:/reports"), Path("C:/plant")) == Path("D:/reports").absolute()


def test_a_class_folder_may_be_a_link_to_another_drive(project, monkeypatch):
    project.write("images/OK/a.png", "a")
    project.write("other drive/b.png", "b")
    Path("images/NG").symlink_to("../other drive")
    project.write("predictions.csv", "id,prediction\nOK/a.png,OK\nNG/b.png,OK\n")

    def with_drives(path):
        return ("D:" if "other drive" in str(path) else "C:") + str(path)

    def relpath(path, start):
        return ntpath.relpath(with_drives(path), with_drives(start)).replace("\\", "/")

    monkeypatch.setattr(os.path, "relpath", relpath)
    assert project.evaluate("labels: {path: images}")["missed"] == 1
