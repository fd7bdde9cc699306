"""Every count in the mistakes is true, and the worst can be reached: in a real browser."""

import io

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from killgate.reports.html import render_html
from killgate.tally import mistakes

from ..support import ONE_TABLE
from .runs import PRODUCTS, cards, example, from_columns, plant_run, plant_table, random_run

pytestmark = pytest.mark.needs("chromium")
LISTED = "#mistakes :is(figure, tbody tr):visible"
BOXES = """
labels: {path: labels.csv, box: [x1, y1, x2, y2]}
predictions: {path: predictions.csv, box: [x1, y1, x2, y2]}
classes: {good: OK, defects: [crack, pit]}
inspected: ids.txt"""


def plant_mistakes():
    """By pandas, from the same table."""
    rows = plant_table()
    rejected, good = rows["score"] >= 0.55, rows["label"] == "OK"
    kinds = [~rejected & ~good, rejected & good, rejected & (rows["label"] != rows["prediction"])]
    rows["kind"] = np.select(kinds, ["Missed", "Overkilled", "Mistyped"], "")
    return rows[rows["kind"] != ""]


def choose(page, **values):
    for name, value in values.items():
        facet = name if name == "kind" else f"slice {name}"
        page.select_option(f'select[name="{facet}"]', label=value)


def showing(page):
    return page.locator("#showing").inner_text()


def test_a_square_of_the_matrix_shows_its_samples(show):
    page = show(example("report"))
    page.get_by_title("stain → OK: 3").click()
    expect(page.locator(LISTED)).to_contain_text(["stain → OK"] * 3)
    expect(page.locator(LISTED).first).to_be_in_viewport()
    assert showing(page) == "3 of 3"
    page.locator("#square").click()
    expect(page.locator(LISTED)).to_have_count(67)


@pytest.mark.parametrize("classes", [18, 200])
def test_every_square_leads_to_samples_and_gives_its_true_count(show, classes):
    page = show(random_run(samples=60_000, classes=classes))
    found = page.evaluate("""[...document.querySelectorAll(".matrix a")].map((link) => {
        link.click();
        const count = link.querySelector("small") ?? link.querySelector(".count");
        return [count.textContent.replace("◆ ", ""), document.querySelector("#showing").textContent];
    })""")
    assert len(found) > 20
    for count, status in found:
        assert status.partition(";")[0].endswith(f" of {count}")
        assert not status.startswith("0 ")


def test_filters_are_exact_and_combine(show):
    page, expected = show(plant_run()), plant_mistakes()
    for values in ({"lot": "L7"}, {"lot": "L7", "camera": "side"}, {"kind": "Overkilled"}):
        choose(page, **values)
        expected = expected[(expected[list(values)] == pd.Series(values)).all(axis=1)]
        assert sorted(page.locator("#mistakes td:first-child").all_inner_texts()) == sorted(
            expected["id"]
        )
        assert showing(page) == f"{len(expected)} of {len(expected)}"


def test_totals_are_the_run_s_when_the_page_holds_only_some(show, monkeypatch):
    monkeypatch.setattr(mistakes, "HELD", 40)
    page, expected = show(plant_run()), plant_mistakes()
    assert showing(page).startswith(f"40 of {len(expected)};")
    choose(page, lot="L7", kind="Overkilled")
    total = len(expected.query("lot == 'L7' and kind == 'Overkilled'"))
    assert f" of {total}" in showing(page)
    choose(page, camera="top", product=PRODUCTS[7])
    assert "may have more" in showing(page)


def test_the_fifth_slice_has_its_filter_and_its_column(show):
    names = ["a", "b", "c", "d", "shift"]
    columns = {name: ["day", "night", ""] for name in names} | {"label": ["OK", "NG", "NG"]}
    page = show(from_columns({"slices": names}, prediction=["NG", "OK", "OK"], **columns))
    choose(page, shift="(blank)")
    expect(page.locator("#mistakes td:last-child")).to_have_text(["(blank)"])


@pytest.mark.parametrize("query", ["SN0002", "sn00001", "1/view3", "L1", "lifted lead", "0.5"])
def test_the_search_finds_plain_text_in_the_ids_alone(show, query):
    page, rows = show(plant_run()), plant_mistakes()
    page.fill("#search", query)
    expected = rows["id"][rows["id"].str.contains(query, case=False, regex=False)]
    assert sorted(page.locator("#mistakes td:first-child").all_inner_texts()) == sorted(expected)
    assert showing(page) == f"{len(expected)} of {len(expected)}"


@pytest.mark.parametrize("held", [40, 3000])
def test_a_class_has_a_filter_with_its_true_total(show, monkeypatch, held):
    monkeypatch.setattr(mistakes, "HELD", held)
    page = show(plant_run())
    page.select_option('select[name="label"]', label="lifted lead")
    total = (plant_mistakes()["label"] == "lifted lead").sum()
    assert showing(page).partition(";")[0].endswith(f" of {total}")


def test_typing_builds_few_rows_and_scrolling_reaches_all(show):
    page = show(random_run(samples=9000))
    page.locator("#search").press_sequentially("s0")
    rows, total = page.locator("#mistakes tbody tr"), int(showing(page).split()[0].replace(",", ""))
    assert rows.count() == 200 < total
    while rows.count() < total:
        before = rows.count()
        page.locator("#mistakes .scroll").evaluate("list => list.scrollTop = list.scrollHeight")
        expect(rows).not_to_have_count(before)


def test_each_listed_lot_with_a_mistake_has_rows(show):
    results = random_run({"slices": ["lot"]}, samples=80_000, lots=4000)
    cells, lots = show(results).locator("#slices td:first-child"), results.slices["lot"]
    wrong = lots[["missed", "overkilled", "mistyped"]].sum(axis=1)
    linked = cells.evaluate_all(
        "cells => cells.map((c) => [c.textContent.trim(), !!c.querySelector('a')])"
    )
    assert (
        len(linked) == 300 and [lot for lot, is_link in linked if wrong[lot] and not is_link] == []
    )


def test_every_unit_that_a_cell_counts_is_listed(show):
    # On the first two boards, the crack went to review and the dent was rejected.
    results = from_columns(
        {
            "unit": "board",
            "classes": {"good": "OK", "defects": ["crack", "dent"], "review": "unsure"},
        },
        board=[name for name in "ABCDE" for _ in range(2)],
        label=["crack", "dent"] * 2 + ["crack", "OK"] * 3,
        prediction=["unsure", "dent"] * 2 + ["dent", "OK"] * 2 + ["unsure", "OK"],
    )
    assert list(results.mistakes["unit"].sort_values()) == list("ABCD")
    page = show(results)
    page.get_by_title("By unit · crack → dent: 4 units").click()
    assert showing(page) == "4 of 4 samples"


def test_bins_are_in_the_order_of_their_numbers_and_long_names_are_whole(show):
    sizes = {"size": {"column": "size", "bins": [0.25, 0.5, 2, 10]}, "product": "product"}
    columns = {"size": [0.1, 0.3, 1, 5, 20], "product": PRODUCTS[:5], "label": ["NG"] * 5}
    page = show(from_columns({"slices": sizes}, prediction=["OK"] * 5, **columns))
    in_order = ["<0.25", "0.25-0.5", "0.5-2", "2-10", ">=10"]
    expect(page.locator('select[name="slice size"] option')).to_have_text(["All", *in_order])
    table = page.locator('[data-facet="slice size"]')
    table.get_by_role("button", name="size").click()
    expect(table.locator("td:first-child")).to_contain_text(in_order)
    assert page.locator('select[name="slice product"]').bounding_box()["width"] > 6 * len(
        PRODUCTS[0]
    )


def test_back_closes_an_enlarged_picture_and_keeps_the_filters(show):
    page = show(example("report"))
    choose(page, kind="Overkilled")
    before = showing(page)
    for close in (page.go_back, lambda: page.keyboard.press("Escape"), page.go_back):
        page.locator(f"{LISTED} button").first.click()
        close()
        expect(page.locator("dialog")).to_be_hidden()
        page.wait_for_timeout(100)
        assert showing(page) == before


def test_misses_get_pictures_before_overkills(project):
    project.samples("label,prediction", ("OK,NG", 300), ("NG,OK", 110), ("NG,NG", 5))
    kinds = [card.mistake.kind for card in cards(project.evaluate("image_folder: ."))]
    assert kinds == ["missed"] * 110 + ["overkilled"] * 10


def test_a_card_gives_a_missed_size_and_what_a_minimum_size_left_out(project):
    project.write("ids.txt", "a\nb\nc\n")
    project.files(
        "id,label,x1,y1,x2,y2\na,crack,0,0,30,40\nb,crack,0,0,3,4\nc,crack,0,0,30,40\n",
        "id,prediction,x1,y1,x2,y2\na,crack,0,0,2,2\nb,crack,0,0,30,30\nc,crack,0,0,30,40\n",
    )
    config = BOXES.replace("y2]}", "y2], min_length: 1mm}") + "\nmm_per_pixel: 0.1\nimage_folder: ."
    said = {
        card.mistake.id: " ".join(map(str, card.remarks))
        for card in cards(project.evaluate(config))
    }
    assert "missed: 5 mm" in said["a"] and "under min_area or min_length" in said["a"]
    assert "within the specification" in said["b"]


def test_the_slider_goes_back_to_the_run_s_threshold(show):
    page = show(example("report"))
    before = page.locator(".what-if output").all_inner_texts()
    page.locator("#edge-0").fill("3")
    assert page.locator(".what-if output").all_inner_texts() != before
    page.locator("#reset").click()
    assert page.locator(".what-if output").all_inner_texts() == before


def test_a_click_on_a_lot_filters_and_back_undoes_it(show):
    page = show(plant_run())
    choose(page, kind="Missed")
    before = showing(page)
    page.locator("#mistakes .scroll").evaluate("list => list.scrollTop = 200")
    page.get_by_role("link", name="L7", exact=True).click()
    count = len(plant_mistakes().query("lot == 'L7'"))
    assert showing(page) == f"{count} of {count}"
    assert page.locator("#mistakes .scroll").evaluate("list => list.scrollTop") == 0
    page.go_back()
    expect(page.locator("#showing")).to_have_text(before)
    page.goto("about:blank")
    page.go_back()
    expect(page.locator("#showing")).to_have_text(before)
    expect(page.locator("#mistakes option:checked")).to_have_text(["Missed", *["All"] * 5])


def test_sorting_finds_the_worst_of_more_lots_than_are_shown(show):
    results = random_run({"slices": ["lot"]}, samples=40_000, lots=2000)
    table, lots = show(results).locator("#slices table"), results.slices["lot"]
    assert table.locator("tbody tr").count() < len(lots)
    for heading, key in {
        "Overkill": "overkill_rate",
        "Miss-kill": "miss_kill_rate",
        "Mistyped": "mistyped",
    }.items():
        table.get_by_role("button", name=heading).click()
        assert lots[key][table.locator("tbody td").first.inner_text()] == lots[key].max()


@pytest.fixture
def boards():
    """Every board has a crack in two views. One view is passed on 200 boards, and both on two."""
    numbers = np.repeat(np.arange(1000), 2)
    passed = (numbers >= 998) | ((numbers < 200) & (np.arange(2000) % 2 == 0))
    return from_columns(
        {"unit": "board"},
        board=[f"B{number}" for number in numbers],
        label=["crack"] * 2000,
        prediction=np.where(passed, "OK", "crack"),
    )


def test_escaped_units_come_first_and_their_matrix_leads_to_them(show, boards):
    page = show(boards)
    expect(page.locator("#mistakes td:nth-child(5)")).to_contain_text(
        ["B998", "B998", "B999", "B999", "B0"]
    )
    expect(page.locator(LISTED).first).to_contain_text("its unit escaped")
    page.get_by_title("By unit · crack → OK: 2").click()
    expect(page.locator("#mistakes td:nth-child(5)")).to_have_text(["B998", "B998", "B999", "B999"])


def test_the_file_gives_each_unit_s_outcome(boards, tmp_path):
    rows = pd.read_csv(
        io.StringIO((boards.write(tmp_path) / "mistakes.csv").read_text("utf-8-sig"))
    )
    assert list(rows["unit_outcome"]) == ["missed"] * 4 + ["caught"] * 200
    assert list(rows["unit"][:4]) == ["B998", "B998", "B999", "B999"]


def test_a_study_s_mistakes_say_whose_they_are(show, project):
    project.write("run.csv", "id,label,A1,A2,B1,B2\n1,OK,OK,OK,OK,NG\n2,NG,NG,OK,OK,NG\n")
    results = project.evaluate(ONE_TABLE + "study: {columns: {Ann: [A1, A2], Bo: [B1, B2]}}")
    results.write()
    assert project.output("mistakes.csv").splitlines() == [
        "id,kind,label,prediction,appraiser,trial",
        "2,missed,NG,OK,Ann,2",
        "2,missed,NG,OK,Bo,1",
        "1,overkilled,OK,NG,Bo,2",
    ]
    page = show(results)
    choose(page, appraiser="Bo")
    assert showing(page) == "2 of 2"


def test_a_missed_box_is_found_beside_a_right_one_and_beside_a_wrong_type(show, project):
    project.write("ids.txt", "a\nb\nc\nd\n")
    project.files(
        "id,label,x1,y1,x2,y2\n"
        + "".join(f"{image},crack,0,0,9,9\n" for image in "abc")
        + "".join(f"{image},pit,50,50,60,60\n" for image in "ab"),
        "id,prediction,x1,y1,x2,y2\na,crack,0,0,9,9\nb,pit,0,0,9,9\nc,crack,0,0,9,9\nc,crack,70,70,80,80\n",
    )
    page = show(project.evaluate(BOXES))
    ids = page.locator("#mistakes td:first-child")
    expect(page.locator("#mistakes")).to_contain_text("Missed box: 2")
    page.select_option('select[name="not found"]', label="pit")
    assert showing(page) == "2 of 2 images"
    expect(ids).to_have_text(["a", "b"])
    for title, expected in {
        "pit → background: 2": ["a", "b"],
        "crack → pit: 1": ["b"],
        "background → crack: 1": ["c"],
    }.items():
        page.get_by_title(f"By box · {title}").click()
        expect(ids).to_have_text(expected)


def test_the_enlarged_view_steps_through_what_is_listed_on_a_phone(show):
    page = show(example("report"), viewport={"width": 360, "height": 740})
    choose(page, kind="Missed")
    ids = page.locator(f"{LISTED} code").all_inner_texts()
    page.locator(f"{LISTED} button").nth(1).press("Enter")
    expect(page.locator("#place")).to_have_text("2 of 4")
    page.get_by_label("Next").click()
    expect(page.locator("dialog")).to_contain_text(ids[2])
    for _ in range(4):
        page.keyboard.press("ArrowLeft")
    expect(page.locator("#place")).to_have_text("1 of 4")
    expect(page.locator("dialog")).to_be_in_viewport(ratio=1)
    page.keyboard.press("Escape")
    expect(page.locator("dialog")).to_be_hidden()


def test_the_page_stays_small_with_long_ids_and_thousands_of_lots():
    every = {"*": {"overkill_rate": {"max": "8%", "confidence": "90%", "skip_below": 4}}}
    config = {
        "slices": ["lot", "board"],
        "predictions": {"score": "score"},
        "language": ["zh-TW", "en"],
    }
    config |= {"gates": {"slices": {"lot": every}}}
    large = random_run(config, samples=29_000, lots=3000, classes=12, id_prefix="folder/" * 20)
    assert len(render_html(large).encode()) < 500_000
