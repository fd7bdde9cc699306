"""Control charts in a whole run: their results, their gates, and each kind of test."""

import pytest

import killgate

from .lines import COUNTS, DAILY, GATED, LATEST, STEADY, day, line, rows_of


def chart(results, rate="reject_rate"):
    return results["trend"]["day"][rate]


@pytest.mark.parametrize(
    ("rejects", "outside", "verdict"),
    [
        ([*STEADY, 6], [], "pass"),
        ([*STEADY, 22], [8], "fail"),
        ([22, *STEADY], [1], "pass"),
        ([*STEADY, 30, (1, 20)], [8], "fail"),
        ([*STEADY, 30, (3, 100)], [8], "pass"),
        ([*STEADY, (0, 600)], [8], "fail"),
    ],
    ids=["steady", "bad today", "bad before", "today just begun", "half a day since", "blind"],
)
def test_latest_blocks_only_for_the_last_period(project, rejects, outside, verdict):
    results = line(project, rejects).evaluate(GATED)
    assert chart(results)["outside"] == list(map(day, outside))
    assert (chart(results)["signals"], results.verdict) == (len(outside), verdict)


def test_fewer_overkills_are_no_signal(project):
    results = line(project, [*STEADY, (0, 600)]).evaluate(COUNTS + DAILY)
    assert chart(results, "overkill_rate")["signals"] == 0


@pytest.mark.parametrize(("rejects", "centre"), [([4] * 5, 0.02), ([0] * 8, 0), ([200] * 8, 1)])
def test_a_chart_with_no_limits_has_only_a_centre_and_passes_no_gate(project, rejects, centre):
    results = line(project, rejects).evaluate(GATED)
    found = [chart(results)[key] for key in ("centre", "sigma", "outside", "signals", "latest")]
    assert found == [centre, None, None, None, None]
    assert results["gates"][1]["status"] == "inconclusive"


def test_a_last_period_with_nothing_to_count_is_not_judged_by_the_one_before(project):
    defects = [f"{day(n)},NG,{answer},5" for n in range(1, 7) for answer in ("OK", "NG")]
    found = chart(line(project, STEADY, *defects).evaluate(COUNTS + DAILY), "miss_kill_rate")
    assert (len(found["periods"]), found["signals"], found["latest"]) == (6, 0, None)


def test_a_reference_keeps_a_lasting_change_from_moving_the_centre(project):
    line(project, [15, 14, 16, 15, 13, 17] + [31] * 6, size=500)
    assert chart(project.evaluate(COUNTS + DAILY))["signals"] == 0
    until = "slices: {day: {column: time, every: day, reference_until: '%s'}}"
    fixed = chart(project.evaluate(COUNTS + until % day(6)))
    assert (fixed["centre"], fixed["signals"]) == (0.03, 6)
    assert chart(project.evaluate(COUNTS + until % day(5)))["signals"] is None
    assert chart(project.evaluate(COUNTS + until % day(0)))["centre"] is None


@pytest.mark.parametrize(("every", "periods"), [("week", 8), ("month", 2)])
def test_the_reference_ends_with_the_period_that_its_day_lies_in(project, every, periods):
    keys = f"column: time, every: {every}, reference_until: '2026-12-15'"
    results = line(project, [5] * 70).evaluate(f"{COUNTS}slices: {{day: {{{keys}}}}}")
    assert chart(results)["reference_periods"] == periods


def test_a_table_of_counts_gives_the_charts_of_its_parts(project):
    more = [f"{day(8)},dent,dent,9", f"{day(8)},dent,OK,2", f"{day(2)},NG,NG,3"]
    counted = line(project, [*STEADY, 22], *more).evaluate(COUNTS + DAILY)
    groups = [row.rsplit(",", 1) for row in [*rows_of([*STEADY, 22]), *more]]
    project.samples("time,label,prediction", *((cells, int(n)) for cells, n in groups))
    assert project.evaluate(DAILY)["trend"] == counted["trend"]
    assert chart(counted)["moved"]


def test_units_are_charted_and_each_counts_once(project):
    rows = [
        (f"{day(number + camera)},b{number}-{board},C{camera},OK,{answer}", 1)
        for number, rejects in enumerate([*STEADY, 30], 1)
        for board in range(100)
        for camera, answer in enumerate(["OK", "NG" if board < rejects else "OK"])
    ]
    results = project.samples("time,board,camera,label,prediction", *rows).evaluate(
        "unit: board\nclasses: {good: OK, defects: NG}\n"
        "slices: {day: {column: time, every: day}, camera: camera}"
    )
    found = chart(results)
    assert [(p["k"], p["n"]) for p in found["periods"]] == [(k, 100) for k in [*STEADY, 30]]
    assert [(move["period"], move["value"]) for move in found["moved"]] == [(day(8), "C1")]


def test_an_estimate_charts_all_the_verdicts_and_the_audit(project):
    rows = [
        (f"{day(number)},{cells}", count)
        for number, found in enumerate([1, 0, 1, 0, 0, 1, 1, 12], 1)
        for cells, count in [
            *[("NG,NG", 6), ("OK,NG", 2), (",NG", 2), (",OK", 290)],
            *[("NG,OK", found), ("OK,OK", 100 - found)],
        ]
    ]
    results = project.samples("time,label,prediction", *rows).evaluate(
        f"labels: {{path: labels.csv, missing: estimate}}\n{DAILY}"
        "gates: {reject_rate: {max: 5%}, trend: {day: {'*': {latest: {max: 0}}}}}"
    )
    assert list(results["trend"]["day"]) == ["reject_rate", "outgoing_ppm"]
    assert chart(results)["centre"] == results["reject_rate"] == 10 / 400
    assert results["slices"]["day"][day(1)]["reject_rate"] == 10 / 400
    audit = chart(results, "outgoing_ppm")
    assert audit["centre"] == pytest.approx(results["estimate"]["outgoing_ppm"])
    assert (audit["centre"], audit["outside"]) == (20_000, [day(8)])
    assert [gate["status"] for gate in results["gates"]] == ["pass", "pass", "fail"]


def moved_on_a_last_day_of(project, *last_day):
    """Product B is always rejected more often than product A, and each day has its own lot."""
    usual = ["A,OK,OK,890", "A,OK,NG,10", "B,OK,OK,80", "B,OK,dent,20"]
    days = [usual] * 12 + [last_day]
    rows = [f"{day(n)},L{n},{row}" for n, own in enumerate(days, 1) for row in own]
    project.write("line.csv", "\n".join(["time,lot,product,label,prediction,n", *rows, ""]))
    results = project.evaluate(
        COUNTS + "slices: {day: {column: time, every: day, reference_until: '2026-11-12'}, "
        "week: {column: time, every: week}, product: product, lot: lot}"
    )
    return {m["value"]: (m["k"], round(m["usual"])) for m in chart(results)["moved"]}


def test_what_moved_is_named_and_not_what_is_always_high(project):
    last_day = ["A,OK,OK,850", "A,OK,NG,50", "B,OK,OK,80", "B,OK,dent,20"]
    expected = {"NG": (50, 10), "A": (50, 10), "L13": (70, 30)}
    assert moved_on_a_last_day_of(project, *last_day) == expected


def test_a_product_whose_share_rose_is_named(project):
    moved = moved_on_a_last_day_of(project, "B,OK,OK,800", "B,OK,dent,200")
    assert moved.keys() == {"dent", "B", "L13"}


def test_no_product_is_named_if_all_have_moved(project):
    last_day = ["A,OK,OK,850", "A,OK,NG,50", "B,OK,OK,50", "B,OK,dent,50"]
    assert moved_on_a_last_day_of(project, *last_day).keys() == {"NG", "dent", "L13"}


def test_a_defect_that_is_no_longer_found_is_named(project):
    moved = moved_on_a_last_day_of(project, "A,OK,OK,890", "A,OK,NG,10", "B,OK,OK,100")
    assert (moved["dent"], moved["B"], "NG" in moved) == ((0, 20), (0, 20), False)


@pytest.mark.parametrize(
    ("other", "is_enough"),
    [
        ("", False),
        ("samples: {min: 10}", False),
        ("overkill_rate: {max: 9%, blocking: false}", False),
        ("review_rate: {max: 9%}", False),
        ("reject_rate: {max: 9%}", True),
        ("slices: {day: {'*': {overkill_rate: {max: 9%}}}}", True),
    ],
)
def test_a_blocking_gate_on_trend_needs_a_limit_on_the_model(project, other, is_enough):
    config = f"{COUNTS}{DAILY}gates:\n  trend: {{day: {{overkill_rate: {{latest: {{max: 0}}}}}}}}\n  {other}"
    line(project, STEADY)
    if is_enough:
        assert project.evaluate(config).verdict == "pass"
    else:
        assert "only checks that a rate is stable" in project.error(config)


@pytest.mark.parametrize(
    ("gate", "said"),
    [
        ("latest: {max: 1}", "can never fail"),
        ("latest: {min: 1}", "Write max"),
        ("latest: {max: 0, confidence: 95%}", "take no confidence"),
        ("outside: {max: 0}", "a group of values"),
    ],
)
def test_a_gate_that_makes_no_sense_is_refused(project, gate, said):
    assert said in line(project, STEADY).error(GATED.replace("latest: {max: 0}", gate))


def test_a_gate_on_trend_says_that_it_needs_every(project):
    assert "every" in line(project, STEADY).error(f"{COUNTS}{LATEST}slices: {{day: time}}")


@pytest.mark.parametrize("row", [",OK,NG,15", "N/A,OK,OK,2000"])
def test_samples_with_no_time_cannot_hide_a_signal(project, row):
    assert "have no time" in line(project, STEADY, row).error(GATED)


def test_merged_dates_are_named_as_the_cause(project):
    rows = [row for n in range(1, 9) for row in (f"{day(n)},OK,OK,190", ",OK,NG,10")]
    assert "has merged cells" in line(project, [], *rows).error(GATED)


def test_a_day_whose_counts_are_all_0_is_not_the_last_period(project):
    results = line(project, [*STEADY, 22, (0, 0)]).evaluate(GATED)
    assert (results.verdict, chart(results)["last_period"]) == ("fail", day(8))


@pytest.mark.parametrize(
    ("labels", "study", "charts"),
    [("{path: t.csv}", "{}", 3), ("{path: t.csv}", "{appraiser: who}", 1), ("~", "{}", 1)],
)
def test_a_study_charts_its_kills_only_for_one_appraiser_with_labels(
    project, labels, study, charts
):
    rows = [f"{c},{who},{day(n)},{c},{c}\n" for c in ("OK", "NG") for who in "AB" for n in (1, 2)]
    project.write("t.csv", "id,who,time,label,prediction\n" + "".join(rows))
    results = project.evaluate(
        f"labels: {labels}\npredictions: {{path: t.csv}}\nstudy: {study}\n{DAILY}"
        "classes: {good: OK, defects: NG}"
    )
    results.write()
    assert (len(results["trend"]["day"]), chart(results)["centre"]) == (charts, 0.5)


def test_a_few_samples_with_no_time_block_nothing(project):
    results = line(project, STEADY, ",OK,NG,1", ",OK,OK,9").evaluate(GATED)
    assert (results.verdict, chart(results)["last_period"]) == ("pass", day(7))


def test_stored_results_give_the_same_verdict_in_the_same_words(project):
    line(project, [*STEADY, 22]).config(GATED)
    ran, gated = project.cli("run", "config.yaml"), project.cli("gate", "config.yaml")
    assert (ran.exit_code, gated.exit_code) == (1, 1)
    reason = "The limits are not met: Reject rate was 11.00% (22/200) in 2026-11-08, over"
    assert [reason in " ".join(done.stdout.split()) for done in (ran, gated)] == [True, True]
    assert killgate.load("reports")["trend"] == project.output("results.json")["trend"]


def test_the_plot_has_each_period_and_goes_when_the_slice_does(project):
    line(project, [*STEADY, 22]).config(COUNTS + DAILY).cli("run", "config.yaml")
    points = [p for p in project.output("plots/trend.json") if p["chart"] == "reject_rate by day"]
    assert [point["value"] for point in points] == [k / 200 for k in [*STEADY, 22]]
    assert [point["value"] > point["high"] for point in points] == [False] * 7 + [True]
    assert project.cli("run", "config.yaml").exit_code == 0
    project.config(COUNTS).cli("run", "config.yaml")
    assert list(project.reports.glob("plots/trend*")) == []


@pytest.mark.parametrize(
    ("name", "every", "shown"), [("day", "day", "日期"), ("day", "week", "day"), ("d", "day", "d")]
)
def test_a_slice_that_is_named_after_its_period_is_translated(project, name, every, shown):
    slices = f"slices: {{{name}: {{column: time, every: {every}}}}}\n"
    gate = f"gates: {{slices: {{{name}: {{'*': {{overkill_rate: {{max: 50%}}}}}}}}}}\n"
    line(project, [*STEADY, 22]).config(COUNTS + slices + gate + "language: zh-TW\n")
    done, report = project.cli("run", "config.yaml"), (project.reports / "report.md")
    for text in (done.stdout, report.read_text("utf-8")):
        assert f"最後一期：{shown} = 2026-" in text
        assert ("day" in text.replace("slices.day.", "")) == (shown == "day")
