"""Which files a path stands for: images, shards, partitions, links and pipes."""

import gzip
import os

import pytest

from killgate.inputs import files

from ..support import LABELS
from ..workbooks import zipped

RUN = "id,label,prediction\na,OK,OK\nb,NG,OK\n"


def both(keys):
    return f"labels: {{{keys}}}\npredictions: {{{keys}}}"


def test_folders_of_images(project):
    for name in [
        "OK/a.png",
        "OK/b.JPG",
        "NG/c.tiff",
        "NG/d.bmp",
        "NG/.e.png",
        "NG/notes.txt",
        ".cache/OK/f.png",
    ]:
        project.write(f"truth/{name}", "")
    for name in ["OK/a.png", "NG/b.JPG", "OK/c.tiff", "NG/d.bmp"]:
        project.write(f"sorted/{name}", "")
    by_name = "id: {column: id, pattern: '([^/]+)$'}"
    results = project.evaluate(
        f"labels: {{path: truth, {by_name}}}\npredictions: {{path: sorted, {by_name}}}"
    )
    assert results["matrix"]["counts"] == [[1, 1], [1, 1]]
    assert "would score 100%" in project.error("labels: {path: truth}\npredictions: {path: truth}")


def test_only_what_is_known_to_be_no_sample_is_passed_over(project):
    beside = ["OK/Thumbs.db", "README", "NG/b.xml", "ground_truth/NG/b_mask.png"]
    for name in ["OK/a.png", "NG/b.png", *beside]:
        project.write(f"test/{name}", "")
    project.files(predictions="id,prediction\nNG/b.png,NG\n")
    config = "labels: {path: test}\npredictions: {path: predictions.csv, missing: pass}"
    assert project.evaluate(config)["samples"] == 2
    project.write("test/NG/c.cam7", "")
    assert "unknown kind among the images.\n  test/NG/c.cam7" in project.error(config)


def test_a_folder_gives_a_column_that_the_files_lack(project):
    project.write("t/lot=A%2F1's/label=OK/0.csv", "id,prediction\na,OK\nb,NG\n")
    project.write("t/lot=__HIVE_DEFAULT_PARTITION__/label=NG/0.csv", "id,prediction\nc,OK\n")
    config = both("path: t, format: csv") + "\nslices: lot"
    lots = project.evaluate(config).slices["lot"]
    assert lots["missed"].to_dict() == {"A/1's": 0, "(blank)": 1}
    project.write("t/label=NG/0.csv", "id,prediction\nd,OK\n")
    assert "t/label=NG/0.csv has no column 'lot'" in project.error(config)


@pytest.mark.parametrize("empty", ["lot=2", "lot=1/day=2"])
def test_a_partition_that_was_emptied_is_refused(project, empty):
    project.write("t/lot=1/day=1/x=0.csv", RUN)
    assert project.evaluate(both("path: t, format: csv"))["samples"] == 2
    project.write(f"t/{empty}/.gitkeep", "")
    assert f"t/{empty} holds no csv file" in project.error(both("path: t, format: csv"))


def test_a_folder_never_overrides_a_column(project):
    project.write("t/label=OK/0.csv", RUN)
    assert project.evaluate(both("path: t, format: csv"))["missed"] == 1
    project.write("t/label=NG/0.csv", "id,prediction\nc,NG\n")
    assert "has the column 'label', but the first file" in project.error(both("path: t/*/*.csv"))


@pytest.mark.parametrize("marker", ["_delta_log", "_temporary"])
@pytest.mark.parametrize("path", ["lake", "lake/t", "lake/t/lot=1", "lake/t/*/*/0.csv"])
def test_no_part_of_a_managed_table_is_read(project, marker, path):
    project.write("lake/t/lot=1/day=2/0.csv", RUN)
    project.write(f"lake/t/{marker}/0.json", "")
    assert f"it holds {marker}" in project.error(both(f"path: {path}, format: csv"))


def test_packed_shards_in_a_folder_are_read(project):
    record = '{"id": "%s", "label": "OK", "prediction": "OK"}'
    project.write("t/0.jsonl", record % "a")
    project.write("t/1.jsonl.gz", gzip.compress((record % "b").encode()))
    project.write("t/2.zip", zipped({"2.jsonl": record % "c"}))
    assert project.evaluate(both("path: t, format: jsonl"))["samples"] == 3


@pytest.mark.parametrize("path", ["lots/*.csv", "lots", "[lots, lots/1.csv, lots/../lots/2.csv]"])
def test_equal_shards_in_a_cache_both_count_and_a_second_name_does_not(project, path):
    cached = project.write("cache/x", RUN)
    project.write("lots/3.csv", RUN)
    for name, target in {"1": cached, "2": cached, "best": "2.csv", "latest": "3.csv"}.items():
        (project.folder / f"lots/{name}.csv").symlink_to(target)
    assert project.evaluate(both(f"path: {path}, format: csv, id: [$file, id]"))["missed"] == 3


@pytest.mark.parametrize("path", ["t, format: csv", "t/**/*.csv", "'**/l.csv'"])
def test_a_loop_of_links_is_refused(project, path):
    project.files().write("t/a/l.csv", LABELS)
    for name in ("up", "again"):
        (project.folder / "t/a" / name).symlink_to("..")
    assert "a link to one of its own parent folders" in project.error(f"labels: {{path: {path}}}")


@pytest.mark.parametrize("target", ["gone", "NG"])
def test_a_class_folder_whose_link_is_broken_is_not_passed_over(project, target):
    project.files(predictions="id,prediction\nOK/a.png,OK\n").write("t/OK/a.png", "")
    (project.folder / "t/NG").symlink_to(target)
    assert "t/NG" in project.error("labels: {path: t}")


@pytest.mark.parametrize(
    ("pipe", "config"),
    [
        ("l.csv", "labels: {path: l.csv}"),
        ("l.zip", "labels: {path: l.zip}"),
        ("t/1.csv", "labels: {path: t, format: csv}"),
        ("t/1.csv", "labels: {path: t/*.csv}"),
        ("t/a.png", "inspected: t"),
        ("names.yaml", "labels: {path: labels.csv, names: names.yaml}"),
        ("list.txt", "inspected: list.txt"),
    ],
)
def test_a_pipe_is_refused_and_never_opened(project, pipe, config):
    project.files().write("t/0.csv", LABELS)
    os.mkfifo(pipe)
    assert f"{pipe} is a pipe" in project.error(config)


def test_a_link_in_the_folder_is_followed_but_an_id_stays_inside(project):
    folder, outside = project.folder / "images", project.write("cache/deep/x.png", "")
    project.write("cache/secret.png", "")
    folder.mkdir()
    (folder / "a.png").symlink_to(outside)
    (folder / "lot").symlink_to(outside.parent)
    for name in ("a.png", "lot/x.png", str(folder / "a.png")):
        assert files.inside(folder, name).samefile(outside)
    for name in ("../cache/secret.png", "lot/../secret.png", str(outside), "lot", "a\0"):
        assert files.inside(folder, name) is None


def test_a_heading_in_the_list_of_inspected_ids_is_no_sample(project):
    project.files("id,label\na,NG\n", "id,prediction\na,NG\n").write("all.txt", "Image\na\nb\n")
    error = project.error(
        "labels: {path: labels.csv, missing: good}\n"
        "predictions: {path: predictions.csv, missing: pass}\ninspected: all.txt"
    )
    assert "a heading in place of an id.\n  all.txt, line 1" in error
