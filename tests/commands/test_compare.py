import json
import shutil

import duckdb
import pytest

from ..support import LABELS, ONE_TABLE, PREDICTIONS, ROOT


def run(project, name, config=""):
    project.evaluate(config).write(name)


def compared(project, *names):
    done = project.cli("compare", *names, "--json")
    assert done.exit_code == 0, done.stderr
    return json.loads(done.stdout)


def test_labels_are_the_same_whatever_their_bytes(project):
    run(project.files(), "r1")
    run(project.files("label,id\r\nNG,d\r\nNG,c\r\nOK,b\r\nOK,a\r\n"), "r2")
    run(project.files("id,label\na,NG\nb,OK\nc,NG\nd,OK\n"), "r3")
    found = compared(project, "r1", "r2", "r3/results.json")
    assert [entry["same_labels"] for entry in found["runs"]] == [None, True, False]
    metrics = json.loads((project.folder / "r3/metrics.json").read_text())
    assert metrics.items() <= found["runs"][2].items()
    assert found["always_missed"] == ["c"]
    assert project.output("compare.html").count("labels changed: the rates") == 1
    assert "CHANGED" in project.cli("compare", "r2", "r3").stdout


def test_a_digest_of_0_2_0_cannot_show_that_the_labels_changed(project):
    for name in ("r1", "r2"):
        run(project.files(), name)
    stored = project.folder / "r1/results.json"
    as_0_2_0_wrote_it = "3422270b:f1b48dfe28743ab9e9606fea7d891cb5cd99e9b3909a52c91eed913a84243eda"
    stored.write_text(
        json.dumps(json.loads(stored.read_text("utf-8")) | {"labels_digest": as_0_2_0_wrote_it})
    )
    assert compared(project, "r1", "r2")["runs"][1]["same_labels"] is None


@pytest.fixture(scope="module")
def ids_with_one_hash():
    [(ids,)] = duckdb.sql("""
        SELECT list(id ORDER BY id) AS ids FROM (
            SELECT printf('L%07d-%07d', i // 1000, i % 1000) AS id FROM range(100000) AS t (i))
        GROUP BY hash(id) HAVING count(*) > 1 ORDER BY ids LIMIT 1""").fetchall()
    return ids[:2]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("{0},OK\n{1},NG", "{0},NG\n{1},OK"),
        ("{0},OK\nb,NG", "{1},OK\nb,NG"),
        ("a,OK\n{0},NG", "a,OK\n{1},NG"),
    ],
    ids=["labels swapped", "another good part", "another defective part"],
)
def test_ids_that_the_engine_hashes_alike_are_told_apart(project, ids_with_one_hash, before, after):
    for name, rows in {"r1": before, "r2": after}.items():
        labels = f"id,label\n{rows.format(*ids_with_one_hash)}\n"
        run(project.files(labels, labels.replace("label", "prediction").replace("NG", "OK")), name)
    assert compared(project, "r1", "r2")["runs"][1]["same_labels"] is False


def test_a_new_lot_is_no_new_limit_but_a_looser_gate_is(project):
    config = "slices: lot\ngates: {slices: {lot: {'*': {missed: {max: 1}}}}}"
    for name, lot, most in [("r1", "A", "1"), ("r2", "B", "1"), ("r3", "B", "2")]:
        project.samples("label,lot,prediction", (f"OK,{lot},OK", 2), (f"NG,{lot},NG", 2))
        run(project, name, config.replace("1", most))
    runs = compared(project, "r1", "r2", "r3")["runs"]
    assert [entry["same_limits"] for entry in runs] == [None, True, False]
    assert "Changed to: lot = * · Missed ≤ 2" in project.output("compare.html")


@pytest.mark.parametrize("stored", sorted((ROOT / "tests/stored").iterdir()), ids=lambda p: p.name)
def test_results_of_every_format_open(project, stored):
    shutil.copytree(stored, project.folder, dirs_exist_ok=True)
    assert project.cli("run", "config.yaml").exit_code == 0
    old, new = compared(project, str(stored), "reports")["runs"]
    assert new["same_limits"] is True
    assert new["same_labels"] is None
    assert [old[key] for key in ("verdict", "missed", "auroc")] == ["pass", 1, 0.75]


def test_another_runs_mistakes_are_not_taken_for_this_ones(project):
    run(project.files(), "r1")
    run(project.files(predictions=PREDICTIONS.replace("c,OK", "c,NG")), "r2")
    assert compared(project, "r1", "r2")["always_missed"] == []
    shutil.copy("r1/mistakes.csv", "r2")
    assert compared(project, "r1", "r2")["always_missed"] is None
    assert "mistakes.csv of r2 is missing or was changed" in project.output("compare.html")


@pytest.mark.parametrize(
    ("language", "title"), [("en", "Releases"), ("zh-TW", "版本比較"), ("zh-CN", "版本对比")]
)
def test_the_page_keeps_text_as_text_in_the_configs_language(project, language, title):
    project.files(*(text.replace("\nc,", "\n=<i>,") for text in (LABELS, PREDICTIONS)))
    run(project, "r1", "title: <script>")
    project.write("configs/report.yaml", f"language: {language}\noutput: out")
    assert compared(project, "r1", "r1")["always_missed"] == ["=<i>"]
    page = (project.folder / "out/compare.html").read_text("utf-8")
    assert (title in page, "<script" in page, "<i>" in page) == (True, False, False)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("r1", "two runs"),
        ("r1 nowhere", "'nowhere' is not a folder"),
        ("r1 cut", "damaged"),
        ("r1 newer", "newer killgate"),
        ("r1 r1 --language fr", "zh-TW"),
        ("r1 r1 --output cut", "not written by killgate"),
    ],
)
def test_what_cannot_be_compared(project, arguments, said):
    run(project.files(), "r1")
    project.write("cut/results.json", '{"format_version": 1')
    project.write("cut/compare.html", "mine")
    project.write("newer/results.json", '{"format_version": 99}')
    done = project.cli("compare", *arguments.split())
    assert (done.exit_code, said in done.stderr) == (2, True), done.stderr


def test_an_estimate_and_a_study_are_compared_too(project):
    project.samples("label,prediction", ("OK,OK", 9), ("NG,OK", 1), (",OK", 90), ("NG,NG", 10))
    run(project, "line", "labels: {path: labels.csv, missing: estimate}")
    project.files("id,label\na,OK\nb,NG\n", "id,prediction\na,OK\na,OK\nb,OK\nb,NG\n")
    run(project, "study", "study: {}")
    runs = compared(project, "line", "study")["runs"]
    assert [entry["miss_kill_rate"] for entry in runs] == [0.5, 0.5]
    assert runs[1]["same_labels"] is False


BOARDS = "id,board,label,prediction\n" + "".join(
    f"s{n},b{n // 2},{label},{answer}\n"
    for n, (label, answer) in enumerate(
        [("OK", "OK")] * 4 + [("crack", "crack"), ("dent", "OK")] * 2
    )
)
GROUP = "classes: {good: OK, defects: [crack, dent], groups: {critical: [%s]}}"


@pytest.mark.parametrize(
    ("before", "now", "said"),
    [
        ("", "unit: board", "unit was not set, and is now board."),
        ("unit: board", "unit: id", "unit was board, and is now id."),
        (GROUP % "crack, dent", GROUP % "crack", "critical was crack, dent, and is now crack."),
        ("unit: board", "unit: [{column: board}]\nslices: [board]", None),
        (GROUP % "crack, dent", GROUP % "dent, crack", None),
    ],
)
def test_a_change_in_what_is_counted_is_marked(project, before, now, said):
    project.write("run.csv", BOARDS)
    project.evaluate(ONE_TABLE + before).write("r1")
    project.evaluate(ONE_TABLE + now).write("r2")
    step = compared(project, "r1", "r2")["runs"][1]
    assert (step["same_labels"], step["same_counting"]) == (True, said is None)
    page = project.output("compare.html")
    assert said in page if said else "What is counted has changed" not in page


def test_results_with_no_settings_still_show_that_a_group_changed(project):
    project.write("run.csv", BOARDS)
    for name, defects in {"r1": "crack, dent", "r2": "crack", "r3": "crack"}.items():
        stored = project.evaluate(ONE_TABLE + GROUP % defects).write(name) / "results.json"
        document = json.loads(stored.read_text("utf-8"))
        stored.write_text(json.dumps({k: v for k, v in document.items() if k != "settings"}))
    runs = compared(project, "r1", "r2", "r3")["runs"]
    assert [run["same_counting"] for run in runs] == [None, False, None]


def test_a_gate_that_only_its_bound_blocks_shows_that_bound(project):
    project.samples("label,prediction", ("OK,OK", 99), ("OK,NG", 1), ("NG,NG", 63))
    for folder in ("r1", "r2"):
        project.evaluate("gates: {miss_kill_rate: {max: 1%, confidence: 95%}}").write(folder)
    # No miss in 63 gives the bound 1 - 0.05 ** (1 / 63).
    assert "One-sided bound 4.64%" in " ".join(project.cli("compare", "r1", "r2").stdout.split())


def test_each_run_shows_its_unmet_gate_its_threshold_and_a_rate_that_got_worse(project):
    project.samples("label,score", ("OK,0.1", 100), ("NG,0.6", 12), ("NG,0.9", 88))
    config = "predictions: {path: predictions.csv, score: score, threshold: 0.5}\n"
    config += "gates: {missed: {max: 3}, miss_kill_rate: {max: 20%, confidence: 95%}}"
    project.evaluate(config).write("r1")
    project.evaluate(
        config, overrides=["predictions.threshold=0.7", "gates.miss_kill_rate.max=30%"]
    ).write("r2")
    printed = " ".join(project.cli("compare", "r1", "r2").stdout.split())
    for said in ("Not met: Missed 12 (<= 3)", "Threshold: 0.7", "--set predictions.threshold=0.7"):
        assert said in printed
    assert (
        printed.count("clearly worse") == project.output("compare.html").count("clearly worse") == 1
    )
    project.cli("compare", "r1", "r2", "--language", "zh-TW")
    assert "現為：漏殺率 ≤ 30%（95% 信賴水準）" in project.output("compare.html")
