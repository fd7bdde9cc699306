import json
import subprocess
import sys

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from ..support import ROOT, csv_text

pytestmark = pytest.mark.needs("chromium")
expect.set_options(timeout=20_000)


@pytest.fixture
def page(browser, served, request):
    """A new check. Any script error, or any request to another address, fails the test."""
    page, troubles = browser.new_page(viewport={"width": 1280, "height": 900}), []
    page.set_default_timeout(30_000)
    page.on("console", lambda message: troubles.append(message.text))
    page.on("pageerror", lambda error: troubles.append(error))
    page.on("request", lambda r: r.url.startswith(served.address) or troubles.append(r.url))
    page.goto(served.address)
    page.click("[name=language][value=en]")
    page.fill("[name=name]", request.node.name[5:40])
    page.click("button.primary")
    page.wait_for_selector("#files")
    page.check_folder = served.folder / "checks" / request.node.name[5:40]
    yield page
    page.close()
    assert troubles == []


def settle(page):
    page.wait_for_selector("body[aria-busy=false]")


def give(page, slot, path):
    kind = "[webkitdirectory]" if path.is_dir() else ":not([webkitdirectory])"
    page.set_input_files(f"#slot-{slot} [type=file]{kind}", path)
    expect(page.locator(f"#slot-{slot} .chosen")).to_have_text(path.name)
    settle(page)


def drop(page, text, name="run.csv"):
    script = """([text, name]) => {
        const data = new DataTransfer(); data.items.add(new File([text], name)); return data; }"""
    data = page.evaluate_handle(script, [text, name])
    page.dispatch_event("#slot-labels .drop", "drop", {"dataTransfer": data})
    settle(page)


def question(page, name):
    return page.locator(f'[data-question="{name}"]')


def type_answer(page, name, text):
    question(page, name).locator("[name=value]").fill(text)
    page.keyboard.press("Enter")
    settle(page)


def say_that_ok_is_good(page):
    question(page, "classes.good").locator("[value=OK]").check()
    settle(page)


def parts(missed, overkilled, defect="NG"):
    pairs = [(defect, "OK")] * missed + [(defect, defect)] * (20 - missed)
    pairs += [("OK", defect)] * overkilled + [("OK", "OK")] * (50 - overkilled)
    rows = [(f"p{number}", *pair) for number, pair in enumerate(pairs)]
    return csv_text([("id", "label", "prediction"), *rows])


def run(page):
    page.click("#run-button")
    page.wait_for_selector("#understood")


def save(page):
    page.click("#save")
    page.wait_for_selector("iframe")
    newest = max((page.check_folder / "results").iterdir())
    return json.loads((newest / "results.json").read_text("utf-8"))


def test_this_month_and_the_next(page, served):
    drop(page, parts(missed=1, overkilled=2))
    say_that_ok_is_good(page)
    expect(page.locator(".rows thead .tag")).to_have_text(["Part", "True result", "Decision"])
    limit = "gates.miss_kill_rate.max"
    expect(question(page, limit)).to_contain_text("it takes 149 defective parts")
    assert Axe().run(page).violations_count == 0
    # She types a limit and presses the button at once.
    question(page, limit).locator("[name=value]").fill("10%")
    run(page)
    expect(page.locator("#understood")).to_contain_text("20 defective and 50 good parts")
    assert not (page.check_folder / "config.yaml").exists()
    results = save(page)
    assert (results["verdict"], results["missed"], results["overkilled"]) == ("pass", 1, 2)
    expect(page.frame_locator("iframe").locator("body")).to_contain_text("PASS")

    config = page.check_folder / "config.yaml"
    command = [sys.executable, "-m", "killgate", "run", config]
    subprocess.run(command, cwd=served.folder, check=True, capture_output=True)
    again = json.loads((page.check_folder / "reports/results.json").read_text("utf-8"))
    assert again["fingerprint"] == results["fingerprint"]

    config.write_text(edited := config.read_text("utf-8") + "# Mine\n", "utf-8")
    page.click("text=Check new data")
    expect(page.locator("#earlier")).to_contain_text("(1/20)")
    drop(page, parts(missed=3, overkilled=2))
    run(page)
    expect(page.locator(".replace")).to_contain_text("Somebody has edited")
    page.evaluate("document.querySelector('[name=replace]').required = false")
    page.click("#save")
    expect(page.locator("main .problem")).to_contain_text("would be replaced")
    assert config.read_text("utf-8") == edited
    page.check("[name=replace]")
    assert save(page)["verdict"] == "fail"
    assert [p.read_text("utf-8") for p in page.check_folder.glob("config-until-*")] == [edited]
    assert len(list(page.check_folder.glob("files/*/run.csv"))) == 2
    page.click("text=Check new data")
    expect(page.locator("#earlier .verdict")).to_have_text(["FAIL", "PASS"])


def test_a_refusal_is_beside_its_question(page):
    drop(page, parts(missed=0, overkilled=2) + "late,NG,\n")
    say_that_ok_is_good(page)
    (gap := question(page, "predictions.missing")).locator("[value=error]").check()
    settle(page)
    type_answer(page, "gates.overkill_rate.max", "seven")
    expect(question(page, "gates.overkill_rate.max")).to_contain_text("Write a percentage")
    type_answer(page, "gates.overkill_rate.max", "7%")
    page.click("#run-button")
    expect(question(page, "predictions.class").locator(".problem")).to_be_in_viewport()
    expect(question(page, "gates.overkill_rate.max").locator("[name=value]")).to_have_value("7%")
    gap.locator("[value=reject]").check()
    type_answer(page, "gates.audit.missing_predictions.max", "1")
    run(page)
    assert save(page)["verdict"] == "pass"


def test_a_typed_matrix_in_chinese(page):
    page.click("text=Type a confusion matrix")
    page.click("[name=language][value=zh-TW]")
    page.click("[name=grow][value='1']")
    page.fill("#row-2", "刮傷")
    for row, counts in enumerate([(90, 7, 3), (1, 20, 0), (2, 0, "")]):
        for column, count in enumerate(counts):
            page.fill(f"[name=cell-{row}-{column}]", str(count))
    page.click("button.primary")
    expect(page.locator("main .problem")).to_contain_text("刮傷")
    page.fill("[name=cell-2-2]", "10")
    page.click("button.primary")
    say_that_ok_is_good(page)
    run(page)
    results = save(page)
    assert (results["missed"], results["overkilled"], results["samples"]) == (3, 10, 133)
    expect(page.frame_locator("iframe").locator("body")).to_contain_text("漏殺率")


def test_boxes_are_drawn_on_their_images(page):
    for slot in ("labels", "predictions"):
        give(page, slot, ROOT / "examples/boxes" / slot)
    # Only the browser itself can drag a folder.
    (zone := page.locator("#slot-images .drop")).scroll_into_view_if_needed()
    place, browser = zone.bounding_box(), page.context.new_cdp_session(page)
    data = {"items": [], "files": [str(ROOT / "examples/boxes/images")], "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        event = {"type": step, "x": place["x"] + 20, "y": place["y"] + 20, "data": data}
        browser.send("Input.dispatchDragEvent", event)
    expect(page.locator("#slot-images .chosen")).to_have_text("images")
    [copy] = page.check_folder.glob("files/*/images")
    assert len(list(copy.rglob("*"))) == len(list((ROOT / "examples/boxes/images").rglob("*")))
    type_answer(page, "predictions.threshold", "0.5")
    run(page)
    assert page.locator("figure path.labelled").count() >= 3
    assert page.locator("figure path.predicted").count() >= 3


def test_a_cancelled_run_saves_nothing(page):
    drop(page, parts(missed=1, overkilled=2))
    say_that_ok_is_good(page)
    page.click("#run-button")
    page.click("#running button")
    page.wait_for_selector("#run-button")
    assert sorted(path.name for path in page.check_folder.iterdir()) == ["answers.json", "files"]
    expect(page.locator("#has-run")).to_have_count(0)


def test_her_text_stays_text(page):
    markup = "\"'><img src=x onerror=alert(1)>{{7*7}}"
    drop(page, parts(missed=1, overkilled=2, defect=markup), "a&amp;b #1 [x].csv")
    say_that_ok_is_good(page)
    expect(page.locator(".rows")).to_contain_text(markup)
    expect(page.locator(".chosen")).to_have_text("a&amp;b #1 [x].csv")
    assert page.locator("img").count() == 0
    run(page)
    expect(page.locator("#understood")).to_contain_text(markup)
