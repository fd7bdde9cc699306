"""A table of counts on Spark, against DuckDB."""

from ..analyses.test_counts import COUNTS, TABLE
from ..inputs.readers.test_matrix import PLAIN, config
from .support import ON_SPARK, SPARK, same_error, same_outputs

pytestmark = ON_SPARK


def test_counts_with_slices_and_a_filter(project):
    project.write("run.csv", TABLE + 'A,OK,OK,"1,200"\nA,pit,OK,0\nB,OK,OK,3.0\nC,NG,OK,5\n')
    text = (
        COUNTS.replace("n}", "n, where: {lot: [A, B]}}") + "slices: lot\ngates: {missed: {max: 0}}"
    )
    results = same_outputs(project, text)
    assert (results["samples"], results["audit"]["left_out_by_where"]["labels"]) == (2279, 5)


def test_bad_counts_and_totals(project):
    project.write("run.csv", TABLE + f"A,OK,OK,0.5\nA,OK,OK,\nA,OK,OK,{'9' * 30}\n")
    said = same_error(project, COUNTS)
    assert "'0.5'" in said and "a blank count" in said and "over the limit" in said
    project.write("run.csv", TABLE + "合計,OK,OK,907\n")
    # Spark doesn't know the numbers of a file's last lines.
    on_spark = project.error(SPARK + COUNTS).replace("near its end", "line 8")
    assert on_spark == project.error(COUNTS)
    assert "'合計, OK, OK, 907'" in on_spark


def test_a_matrix_is_refused_by_name(project):
    project.write("m.csv", PLAIN)
    assert "read the format matrix" in project.error(SPARK + config())
