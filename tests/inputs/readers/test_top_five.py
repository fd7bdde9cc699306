"""The text files that Ultralytics writes for a classifier."""

import random

import pytest

LABELS = "id,label\na.png,OK\nb.png,cold solder\nc.v2.JPG,cold solder\n"
FILES = {
    "a": "0.90 OK\n0.10 cold solder\n",
    "b": "0.50 OK\n0.50 cold solder\n",
    "c.v2": "1.00 cold solder\n0.00 OK\n",
}
CONFIG = "predictions: {path: found, format: yolo_cls}\n"


def write(project, files=FILES, labels=LABELS):
    project.write("labels.csv", labels)
    for name, text in files.items():
        project.write(f"found/{name}.txt", text)
    return project


def answer(name):
    return f"0.80 {name}\n0.20 {'NG' if name == 'OK' else 'OK'}\n"


def mistakes(project):
    project.cli("run", "config.yaml")
    return [line.split(",")[0] for line in project.output("mistakes.csv").splitlines()[1:]]


@pytest.mark.parametrize("path", ["found", "found/*.txt"])
def test_the_first_line_has_the_class(project, path):
    write(project, FILES | {"classes": "OK\ncold solder\n"})
    results = project.evaluate(CONFIG.replace("found", path))
    assert (results["samples"], results["missed"], results["overkilled"]) == (3, 1, 0)
    assert mistakes(project) == ["b.png"]


@pytest.mark.parametrize("seed", range(4))
def test_random_answers_give_the_result_of_a_table_of_the_likeliest_classes(project, seed):
    dice = random.Random(seed)
    names = ["OK", "刮傷", "cold solder", "7", "dent", "0.5 mm", "pin hole"][: dice.randint(2, 7)]
    files, labels, table = {}, "id,label\n", "id,prediction\n"
    for number in range(60):
        weights = [dice.random() ** 3 for _ in names]
        ranked = sorted(zip(weights, names, strict=True), reverse=True)[:5]
        end = dice.choice(["\n", "\r\n"])
        files[f"{number:03}"] = "".join(f"{w / sum(weights):.2f} {name}{end}" for w, name in ranked)
        labels += f"lot {number % 3}/{number:03}.bmp,{names[number % len(names)]}\n"
        table += f"lot {number % 3}/{number:03}.bmp,{ranked[0][1]}\n"
    write(project, files, labels).write("predictions.csv", table)
    assert project.evaluate(CONFIG)["classes"] == project.evaluate()["classes"]
    assert "format: yolo_cls" in project.error("predictions: {path: found/*.txt}")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (FILES["b"] + FILES["c.v2"], "more than one answer"),
        (FILES["b"] * 2, "more than one answer"),
        ("0.90 OK\n0.80 cold solder\n", "more than one answer"),
        ("0.10 OK\n0.90 cold solder\n", "first line doesn't have the highest"),
        ("\n", "no answer"),
        ("nan OK\nnan cold solder\n", "a line that it can't read"),
        ("0 0.5 0.5 0.1 0.1 0.9\n", "set format: yolo."),
    ],
)
def test_a_file_without_one_clear_answer_is_refused(project, text, said):
    error = write(project, FILES | {"b": text}).error(CONFIG)
    assert said in error
    assert "found/b.txt" in error


@pytest.mark.parametrize("twins", [("good/0.png", "bad/0.png"), ("0.png", "0.jpg"), ("0", "a/0")])
def test_one_file_is_not_the_answer_for_two_samples(project, twins):
    write(project, {"0": answer("NG")}, "id,label\n{},OK\n{},NG\n".format(*twins))
    assert "1 file with a name that matches several samples" in project.error(CONFIG)


def test_a_run_for_each_folder_keeps_images_of_one_name_apart(project):
    for name in ("OK", "NG"):
        project.write(f"test/{name}/0.png", "")
    write(project, {"OK/labels/0": answer("OK"), "NG/labels/0": answer("OK")})
    project.config(CONFIG + "labels: {path: test}")
    assert mistakes(project) == ["NG/0.png"]


def test_a_file_goes_to_the_sample_that_where_keeps(project):
    labels = "id,label,split\ntrain/0.png,OK,train\ntest/0.png,NG,test\ntest/1.png,OK,test\ntrain/2.png,OK,train\n"
    write(project, dict.fromkeys("012", answer("OK")), labels)
    results = project.evaluate(CONFIG + "labels: {path: labels.csv, where: {split: test}}")
    assert (results["samples"], results["missed"]) == (2, 1)


def test_files_find_the_samples_of_inspected_and_of_a_baseline(project):
    write(project, {"a": answer("NG"), "b": answer("NG")}, "id,label\nx/b.png,NG\n")
    project.write("all.txt", "x/a.png\nx/b.png\n")
    project.write("old/a.txt", answer("OK"))
    project.write("old/b.txt", answer("OK"))
    results = project.evaluate(
        f"{CONFIG}labels: {{path: labels.csv, missing: good}}\ninspected: all.txt\n"
        "baseline: {path: old, format: yolo_cls}"
    )
    assert (results["overkilled"], results["missed"], results["baseline"]["missed"]) == (1, 0, 1)


def test_labels_may_be_boxes(project):
    write(project, {"a": answer("OK"), "b": answer("OK")})
    project.write("all.txt", "a.png\nb.png\n")
    project.write("boxes/b.txt", "0 0.5 0.5 0.1 0.1\n")
    labels = "labels: {path: boxes, format: yolo, names: [NG], missing: good}\ninspected: all.txt"
    assert project.evaluate(CONFIG + labels)["missed"] == 1


def test_an_image_with_no_file_and_a_file_with_no_image_are_errors(project):
    error = write(project, {"a": FILES["a"], "b": FILES["b"], "d": FILES["a"]}).error(CONFIG)
    assert "'c.v2.JPG'" in error
    assert "found/d.txt" in error


@pytest.mark.parametrize(
    "keys",
    [
        "path: found",
        "path: found, format: csv",
        "path: found/*.txt, separator: whitespace, id: $file, class: cold solder",
        "path: found/*.txt, separator: ' ', header: false, id: $file, class: 2, repeated: worst",
    ],
)
def test_every_other_way_to_read_them_names_the_format(project, keys):
    assert "format: yolo_cls" in write(project).error(f"predictions: {{{keys}}}")


def test_a_table_of_scores_and_labels_is_still_a_table(project):
    project.write("run.txt", "0.90 NG\n0.10 OK\n0.70 OK\n0.20 NG\n")
    keys = "path: run.txt, header: false, separator: whitespace"
    results = project.evaluate(
        f"labels: {{{keys}, class: 2}}\npredictions: {{{keys}, score: 1, threshold: 0.5}}"
    )
    assert (results["missed"], results["overkilled"]) == (1, 1)


def test_the_files_are_no_labels_and_have_no_scores(project):
    write(project)
    assert "can't be the labels" in project.error("labels: {path: found, format: yolo_cls}")
    config = "predictions: {path: found, format: yolo_cls, score: OK, threshold: 0.5}"
    assert "gives only the likeliest class" in project.error(config)


def test_the_fingerprint_covers_what_the_files_say(project):
    before = write(project).evaluate(CONFIG)["fingerprint"]["files"]["found"]
    write(project, {"a": "0.91 OK\n0.09 cold solder\n"})
    assert project.evaluate(CONFIG)["fingerprint"]["files"]["found"] != before
