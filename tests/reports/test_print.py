"""`report.html` on A4 and Letter paper."""

import re
import subprocess
from xml.etree import ElementTree

import pytest

from killgate.config import Document
from killgate.reports.content.report import report_of

from .runs import DEFECTS, PRODUCTS, example, plant_run, random_run

pytestmark = pytest.mark.needs("chromium", "pdftohtml")
TITLE = (
    "Release of the body controller's inspection model for SMT lines 3 and 4 at the second plant, "
    "after the change of solder paste and the fitting of new side cameras, version 2.4"
)
METADATA = {
    "model_version_candidate": "2.4.0",
    "model_version_production": "2.3.1",
    "data": "/mnt/quality/datasets/smt/body-controller/second-plant/lines-3-and-4/holdout",
}
SIGNATURES = "Approved by"


def squeezed(text):
    return "".join(text.split())


class Printed(list):
    """Each page's text, without its spaces, since a line may break anywhere."""

    def __init__(self, pdf):
        command = ["pdftohtml", "-xml", "-i", "-zoom", "3", "-stdout", pdf]
        root = ElementTree.fromstring(
            subprocess.run(command, capture_output=True, check=True).stdout
        )
        sizes = {font.get("id"): int(font.get("size")) / 3 for font in root.iter("fontspec")}
        words = [
            text for text in root.iter("text") if any(map(str.isalnum, "".join(text.itertext())))
        ]
        self.least_points = min(sizes[text.get("font")] for text in words)
        super().__init__(squeezed("".join(page.itertext())) for page in root.iter("page"))

    def page_with(self, text):
        return next(number for number, page in enumerate(self, 1) if squeezed(text) in page)


@pytest.fixture
def printed(show, tmp_path):
    def printed(results, paper="Letter"):
        show(results).pdf(path=tmp_path / "report.pdf", format=paper)
        return Printed(tmp_path / "report.pdf")

    return printed


@pytest.mark.parametrize("language", ["en", "[zh-TW, en]"])
def test_the_demo_is_signed_on_page_one(printed, language):
    pages = printed(example("report", f"language={language}"))
    assert pages.page_with(SIGNATURES) == 1
    assert pages.page_with("Confusion matrix") == 2


@pytest.mark.parametrize("language", [["en"], ["zh-TW", "en"]])
def test_forty_products_fit_page_one_uncut_and_every_page_says_whose_it_is(printed, language):
    gates = {"miss_kill_rate": {"max": "30%"}, "slices": {"product": {"*": {"missed": {"max": 9}}}}}
    config = {"title": TITLE, "language": language, "metadata": METADATA, "gates": gates}
    thresholds = {"by": "product", "values": dict.fromkeys(PRODUCTS, 0.5)}
    results = plant_run(config, boards=200, threshold=thresholds)
    pages, fingerprint = printed(results), report_of(results).front.verdict.fingerprint
    assert [pages.page_with(t) for t in (*METADATA, METADATA["data"], SIGNATURES)] == [1] * 5
    for page in pages:
        assert squeezed(TITLE) in page
        assert results.verdict.upper() in page
        assert fingerprint in page
    assert pages.least_points >= 7


def many_rules(count, least):
    higher = (
        "precision",
        "recall",
        "f1",
        *(f"one_vs_rest.{n}" for n in ("npv", "accuracy", "specificity")),
    )
    limits = [
        *(f"{name}.min={least}" for name in higher),
        "missed.max=99",
        "miss_kill_rate.max=99%",
    ]
    return [f"gates.classes.{defect}.{limit}" for limit in limits for defect in DEFECTS][:count]


@pytest.mark.parametrize("language", [["en"], ["zh-CN", "en"]])
@pytest.mark.parametrize(
    ("rules", "least"), [(3, "1%"), (6, "1%"), (10, "1%"), (40, "1%"), (20, "99%")]
)
def test_what_must_be_signed_is_on_page_one_however_many_rules_follow(
    printed, language, rules, least
):
    gates = Document("config", {"gates": {"miss_kill_rate": {"max": "1%"}}})
    for assignment in many_rules(rules, least):
        gates.override(assignment)
    config = {"language": language, **gates.content}
    pages = printed(plant_run(config, ["gates.miss_kill_rate.max=40%"], boards=80))
    first = ("Before you sign", "--set gates.miss_kill_rate.max=40%", SIGNATURES)
    assert [pages.page_with(text) for text in first] == [1, 1, 1]
    if least == "1%":
        assert pages.page_with("overridden by --set") == 1
    paths = (
        assignment.removeprefix("gates.").rpartition("=")[0][:-4]
        for assignment in many_rules(rules, least)
    )
    assert all(pages.page_with(path) <= pages.page_with("True ↓ Predicted") for path in paths)
    assert pages.least_points >= 7


def test_the_page_takes_the_size_of_the_paper(show):
    assert not re.search(r"@page \{[^@]*size:", show(example("abc")).content())


def test_printed_words_have_no_ligatures_so_that_a_search_finds_them(printed):
    words = "fitting office flange"
    pages = printed(random_run({"title": words}, samples=30, classes=3, name="first_flaw_{}"))
    assert pages.page_with(words) == 1
    assert not re.search("[\ufb00-\ufb06]", "".join(pages))


@pytest.mark.parametrize("classes", [8, 20])
def test_long_names_and_wide_tables_do_not_shrink_the_print(printed, classes):
    config = {"slices": {f"column_number_{n}": "lot" for n in range(8)}, "unit": "board"}
    config |= {"assume": {"units_span_lots": "The lots are random."}}
    config |= {"gates": {"classes": {"*": {"missed": {"max": 0}}}}}
    name = "solder_bridge_between_the_pins_of_the_main_connector_{}"
    results = random_run(config, samples=300, classes=classes, name=name)
    assert printed(results).least_points >= 7


def test_a_lot_or_a_score_is_not_broken_in_two_beside_long_names(show):
    config = {"unit": "board", "language": ["zh-TW", "en"]}
    page = show(plant_run(config, boards=200), viewport={"width": 695, "height": 1000})
    page.emulate_media(media="print")
    lines = """cells => cells.map((cell) => {
        const range = new Range();
        range.selectNodeContents(cell);
        return range.getClientRects().length;
    })"""
    last_three = page.locator("#mistakes tr:nth-child(-n+100) td:nth-last-child(-n+3)")
    assert set(last_three.evaluate_all(lines)) == {1}
    assert page.evaluate("document.documentElement.scrollWidth") == 695
