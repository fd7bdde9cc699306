"""The model's verdict in every test of the parts that were tested again, whether it counts or not."""

from dataclasses import replace
from functools import cached_property

from ..engine import Relation
from ..inputs.loaded import Loaded
from ..inputs.order_of_tests import TEST_ORDER
from .join import Join
from .samples import Samples
from .sides import Side, side_of
from .units import Units


def _columns_of_a_test(model: Loaded) -> tuple[str, ...]:
    """Two tests of a part may have the same time, so their answers must tell them apart."""
    return ("is_counted", TEST_ORDER, *model.canonical.answer_columns)


class _JoinOfTests(Join):
    """Joins only the parts that the model tested again, with all of the model's rows for them."""

    @cached_property
    def sides(self) -> dict[str, Side]:
        model = self.inputs.roles["predictions"]
        assert model.retests
        tests, sides = model.retests.tests, {}
        for role in self.inputs.roles:
            side = side_of(self._coded_input(role))
            retested = f"(SELECT * FROM {side.rows} AS a WHERE id IN (SELECT id FROM {tests}))"
            sides[role] = side if role == "attributes" else side._replace(rows=retested)
        coded = replace(
            self._coded_input("predictions"), loaded=replace(model, table=tests, retests=None)
        )
        columns = _columns_of_a_test(model)
        return sides | {"predictions": Side(coded.rows(columns), None, "", columns=columns)}


def verdicts_of_tests(samples: Samples) -> Relation:
    """A row for each test, with `id`, `is_counted`, `test_order`, `label`, `prediction` and the slices.

    The label is the part's, as the run counts it.
    """
    run = samples.join
    join = _JoinOfTests(run.config, run.inputs, run.codebook, run.models, Units())
    keys = ", ".join(["id", *_columns_of_a_test(run.inputs.roles["predictions"])])
    columns = ["label", "prediction", *(column.name for column in samples.slices.values())]
    worst = ", ".join(f"min({name}) AS {name}" for name in columns)
    return samples.engine.keep(
        f"SELECT {keys}, {worst} FROM ({join.decided(join.matched())}) AS a GROUP BY {keys}"
    )
