"""The page reads a printed form whose table goes on in a second block of columns."""

from killgate.api.setup import understand

from .support import RIGHT, counts, form_of, page_form, table

HEADER, *ROWS = table("sn,label,pred", "s{n},{truth},{answer}").split()
PAIRS = zip([HEADER, *ROWS[:7]], [HEADER, *ROWS[7:], ",,", ",,"], strict=True)
FORM = (
    "Line 3,,,,,,\n"
    + "".join(f"{left},,{right}\n" for left, right in PAIRS)
    + "Approved by,,,,,,\n"
)


def test_both_blocks_are_counted(project):
    form = page_form(project, FORM, {"classes.good": ["OK"]})
    assert counts(understand(form).results) == RIGHT


def test_away_from_the_page_no_block_is_read_alone(project):
    [problem] = form_of(project, {"form.csv": FORM}, {}).problems
    assert "killgate ui" in problem


def test_a_table_that_runs_sideways(project):
    columns = zip(*(row.split(",") for row in [HEADER, *ROWS]), strict=True)
    sheet = "Line 3\n" + "".join(",".join(column) + "\n" for column in columns)
    form = page_form(project, sheet, {"sideways": "sideways", "classes.good": ["OK"]})
    assert counts(understand(form).results) == RIGHT
