"""What the tests on Spark share."""

import pytest

ON_SPARK = [pytest.mark.needs("java"), pytest.mark.usefixtures("spark")]
SPARK = "engine: spark\n"
ON_THIS_MACHINE = {
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.host": "127.0.0.1",
    "spark.ui.enabled": "false",
}


def outputs(project):
    results = project.output("results.json")
    # Each engine has a hash function of its own, and the reports show the config's digest.
    del results["fingerprint"], results["labels_digest"], results["outputs"]
    return results, project.output("mistakes.csv"), project.output("plots/tradeoff.json")


def same_outputs(project, config=""):
    """Gives the results."""
    expected = project.evaluate(config)
    expected.write(project.reports)
    on_duckdb = outputs(project)
    found = project.evaluate(SPARK + config)
    found.write(project.reports)
    assert outputs(project) == on_duckdb
    assert found.found.shown == expected.found.shown
    return on_duckdb[0]


def same_error(project, config=""):
    said = project.error(SPARK + config)
    assert said == project.error(config)
    return said
