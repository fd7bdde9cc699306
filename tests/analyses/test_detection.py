"""The detection curve, against statsmodels."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit
from scipy.stats import chi2

import killgate
from killgate.analyses.detection.counting import SizedDefects
from killgate.analyses.detection.metrics import detection
from killgate.metrics.series import as_document
from killgate.metrics.size_bins import FoundBySize

from ..support import ONE_TABLE
from .support import save

CURVE = "detection: {size: length}\n"
SIZED = ONE_TABLE + CURVE


def defects(seed=0, count=120, slope=3.0):
    """Sizes around 1, and whether each was found."""
    rng = np.random.default_rng(seed)
    sizes = rng.lognormal(0, 0.8, count).round(2) + 0.01
    return sizes, rng.random(count) < expit(slope * np.log(sizes / 0.6))


def table(sizes, found):
    rows = [
        ("NG", size, "NG" if is_found else "OK")
        for size, is_found in zip(sizes, found, strict=True)
    ]
    run = pd.DataFrame([*rows, ("OK", None, "OK")], columns=["label", "length", "prediction"])
    return run.rename_axis("id").reset_index()


def curve_of(sizes, found):
    return as_document(detection(SizedDefects(FoundBySize.of(sizes, found))))


def glm(found, terms, offset=None):
    return sm.GLM(found * 1.0, terms, sm.families.Binomial(), offset=offset).fit(tol=1e-12)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("seed", range(24))
def test_the_curve_is_that_of_statsmodels(seed):
    sizes, found = defects(seed, (60, 300, 1000)[seed % 3], (1.0, 2.0, 4.0, 10.0)[seed % 4])
    sizes = sizes * (1e-4, 1, 1e3, 1, 1)[seed % 5]
    ours, logs = curve_of(sizes, found), np.log(sizes)
    if ours["no_curve"]:
        assert sizes[~found].max() <= sizes[found].min()
        return
    best = glm(found, sm.add_constant(logs))
    assert list(ours["curve"].values()) == pytest.approx(best.params, rel=1e-5)
    for key, share in (("a50", 0.5), ("a90", 0.9)):
        size = np.exp((logit(share) - best.params[0]) / best.params[1])
        is_inside = sizes.min() <= size <= sizes.max()
        assert ours[key] == (pytest.approx(size, rel=1e-6) if is_inside else None)

    def rise_in_deviance(size):
        through = glm(found, logs - np.log(size), np.full(len(logs), logit(0.9)))
        return through.deviance - best.deviance

    if ours["a90_95"]:
        assert ours["a90_95"] > ours["a90"]
        assert rise_in_deviance(ours["a90_95"]) == pytest.approx(chi2.ppf(0.95, 1), abs=1e-4)
    elif ours["a90"]:
        assert rise_in_deviance(sizes.max()) < chi2.ppf(0.95, 1)


def test_very_many_sizes_give_the_same_curve():
    rng = np.random.default_rng(0)
    logs = rng.normal(size=30_000)
    found = rng.random(len(logs)) < expit(1 + 3 * logs)
    expected = glm(found, sm.add_constant(logs)).params
    assert list(curve_of(np.exp(logs), found)["curve"].values()) == pytest.approx(
        expected, rel=1e-4
    )


@pytest.mark.parametrize(
    ("missed", "found", "reason"),
    [
        ([], [], "no_sizes"),
        ([], [1, 2] * 20, "all_found"),
        ([1, 2] * 20, [], "all_missed"),
        ([1] * 20, [1] * 20, "one_size"),
        ([1, 2] * 20, [3, 4] * 20, "separated"),
        ([1, 2] * 20, [2, 4] * 20, "separated"),
        ([1] * 10 + [3], [2] * 10 + [4] * 8, "too_few"),
        ([1] * 10 + [3], [2] * 10 + [4] * 9, None),
        ([3, 4] * 20, [1, 2] * 20, "not_rising"),
        ([1, 2] * 10, [1, 2] * 30, "not_rising"),
    ],
)
def test_the_report_says_why_there_is_no_curve(project, missed, found, reason):
    run = table([*missed, *found], [False] * len(missed) + [True] * len(found))
    results = save(project, run).evaluate(SIZED + "language: [en, zh-CN]")
    ours = results["detection"]
    assert (ours["no_curve"], ours["defects"]) == (reason, len(missed) + len(found))
    assert (ours["a50"] is None) == bool(reason)
    assert ours["largest_missed"] == max(missed, default=None)
    assert ours["smallest_found"] == min(found, default=None)
    assert repr(killgate.load(results.write())) == repr(results)
    assert ('class="fit" points' in project.output("report.html")) == (not reason)


@pytest.mark.parametrize("seed", range(30))
def test_the_bins_hold_every_defect_and_none_is_empty(seed):
    rng = np.random.default_rng(seed)
    sizes = rng.lognormal(rng.normal(0, 4), rng.choice([0.001, 0.3, 3]), rng.choice([1, 7, 500]))
    sizes = np.array([float(f"{size:.{1 + seed % 6}g}") for size in sizes])
    found = sizes > np.quantile(sizes, 0.1) if seed % 2 else rng.random(len(sizes)) < 0.7
    bins = curve_of(sizes, found)["bins"]
    assert len(bins) <= 9 and sum(each["defects"] for each in bins) == len(sizes)
    for each in bins:
        inside = (sizes >= each["from"]) & (sizes < (each["to"] or np.inf))
        assert (each["defects"], each["found"]) == (inside.sum(), found[inside].sum())
        assert each["size"] in sizes[inside]
        if seed % 2:
            assert each["found_rate"] in {0, 1}


def test_boxes_in_a_narrow_range_show_the_size_that_separates(project):
    lengths = np.arange(21, 50)
    rows = [f"i{n},NG,0,0,{0.6 * n:g},{0.8 * n:g}" for n in lengths]
    header = "id,label,x1,y1,x2,y2"
    project.write("labels.csv", "\n".join([header, *rows]))
    project.write("predictions.csv", "\n".join([header.replace("label", "prediction"), *rows[11:]]))
    project.write("all.txt", "\n".join(f"i{n}" for n in [0, *lengths]))
    config = "inspected: all.txt\nmm_per_pixel: 0.1\n" + "".join(
        f"{role}: {{path: {role}.csv, box: [x1, y1, x2, y2]}}\n"
        for role in ("labels", "predictions")
    )
    results = project.evaluate(config)
    ours, bins = results["detection"], results["boxes"]["by_length"]["bins"]
    assert (ours["unit"], ours["largest_missed"], ours["smallest_found"]) == ("mm", 3.1, 3.2)
    assert 3.2 in [each["from"] for each in bins] and len(bins) > 3
    results.write()
    assert "up to 3.1 mm, and found every defect from 3.2 mm" in project.output("report.md")
    assert "This key has no effect" in project.error(config + CURVE)


def test_a_large_miss_is_a_warning_on_page_one(project):
    sizes, found = defects(count=400, slope=6)
    found[sizes.argmax()] = False
    results = save(project, table(sizes, found)).evaluate(SIZED)
    over = sizes > results["detection"]["a90_95"]
    said = f"missed {(over & ~found).sum()} of the {over.sum()} defects that are larger"
    results.write()
    assert said in project.output("report.md").partition("Fingerprint")[0]
    assert sum(point["defects"] for point in project.output("plots/detection.json")) == 400


class TestWhatIsCounted:
    def test_a_file_of_sizes_needs_no_good_rows(self, project):
        sizes, found = defects()
        run = table(sizes, found)
        save(project, run.drop(columns="length"))
        measured = run.dropna()[["id", "length"]]
        config = SIZED + "attributes: {path: sizes.csv}"
        ours = save(project, measured, "sizes.csv").evaluate(config)["detection"]
        assert ours == curve_of(sizes, found) | {"column": "length"}
        said = save(project, measured[1:], "sizes.csv").error(config)
        assert "no row in the file of sizes" in said and "run.csv, line 2" in said

    def test_counts_give_the_curve_of_single_rows(self, project):
        sizes, found = defects(count=300)
        sizes = sizes.round(1) + 0.1
        counts = table(sizes, found).drop(columns="id").value_counts(dropna=False).reset_index()
        counts.loc[len(counts)] = ["NG", None, "OK", 0]
        config = SIZED.replace("run.csv}", "run.csv, count: count}", 1)
        ours = save(project, counts).evaluate(config)["detection"]
        assert ours == curve_of(sizes, found) | {"column": "length"}

    def test_a_small_defect_beside_a_large_one_is_not_counted_as_found(self, project):
        project.files(
            "id,label,length\na,NG,0.1\na,NG,5\nb,NG,0.2\n",
            "id,prediction,length\na,NG,7\nb,OK,\nc,OK,\n",
        )
        log = "labels: {path: labels.csv, missing: good, repeated: worst}\n"
        ours = project.evaluate(log + CURVE)["detection"]
        assert (ours["defects"], ours["smallest_found"], ours["largest_missed"]) == (2, 5, 0.2)

    def test_the_views_of_one_defect_count_once_and_luck_finds_nothing(self, project):
        rows = ["A,NG,2,NG", "A,NG,2,OK", "A,NG,1,OK", "B,NG,1.5,OK", "B,OK,,NG", "C,NG,3,unsure"]
        project.write("run.csv", "\n".join(["board,label,length,prediction", *rows]))
        config = SIZED + "unit: board\nclasses: {good: OK, review: unsure}"
        ours = project.evaluate(config)["detection"]
        assert (ours["defects"], ours["largest_missed"], ours["smallest_found"]) == (4, 1.5, 2)

    @pytest.mark.parametrize(
        ("written", "column"),
        [
            (lambda size: f" {size:.3f} ".replace(".", ","), "length"),
            (lambda size: f"{size} mm", "{column: length, pattern: '([0-9.]+)'}"),
        ],
    )
    def test_sizes_as_people_write_them(self, project, written, column):
        sizes, found = defects()
        run = table(list(map(written, sizes)), found)
        ours = save(project, run).evaluate(SIZED.replace("length", column))["detection"]
        assert ours["a90"] == pytest.approx(curve_of(sizes, found)["a90"])

    def test_a_retest_that_does_not_count_is_not_in_the_curve(self, project):
        rows = ["a,1,NG,1,OK", "a,2,NG,3,NG", "b,1,NG,2,NG", "c,1,OK,,OK"]
        project.write("run.csv", "\n".join(["id,test,label,length,prediction", *rows]))
        config = SIZED.replace("run.csv}", "run.csv, repeated: {keep: first, by: test}}")
        ours = project.evaluate(config)["detection"]
        assert (ours["defects"], ours["size_range"], ours["largest_missed"]) == (2, [1, 2], 1)

    def test_a_good_sample_may_have_anything_in_the_cell(self, project):
        project.write("run.csv", "label,length,prediction\nOK,-,OK\nOK,0,NG\nNG,1,NG\n")
        assert project.evaluate(SIZED)["detection"]["defects"] == 1


class TestRefusals:
    @pytest.mark.parametrize(
        "cell", ["", "0", "-1", "N/A", "inf", "nan", "1_0", "0.5mm", '"1,200"']
    )
    def test_a_defect_needs_a_clear_size(self, project, cell):
        project.write("run.csv", f"label,length,prediction\nOK,,OK\nNG,800,NG\nNG,{cell},OK\n")
        said = project.error(SIZED)
        assert "1 row" in said and "run.csv, line 4, column length" in said

    def test_the_model_cannot_give_the_size(self, project):
        project.files("id,label\na,OK\nb,NG\n", "id,prediction,length\na,OK,1\nb,NG,2\n")
        assert "has no measurement for a defect that it missed" in project.error(CURVE)

    @pytest.mark.parametrize(
        ("config", "said"),
        [
            (CURVE + "gates: {detection: {a90_95: {max: 0.5}}}", "takes no gate"),
            ("gates: {detection: {largest_missed: {max: 1, blocking: false}}}", "takes no gate"),
            (
                CURVE + "labels: {path: labels.csv, missing: estimate}",
                "can't be used together with labels.missing",
            ),
            (CURVE + "study: {}", "can't be used together with study"),
        ],
    )
    def test_what_the_curve_cannot_do(self, project, config, said):
        assert said in project.files().error(config)
