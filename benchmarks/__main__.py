"""Times killgate against other programs. With no suite it runs `core`; `all` is every one but `huge`."""

import argparse
import compileall
from dataclasses import replace
from pathlib import Path

from . import data
from .masks import masks
from .timing import CHECKOUTS, Job, api, classes, cli, compare, compare_calls, files, rival

MILLION = 10**6
SCORED = {"path": "predictions.csv", "score": "score"}
BARE = ("bare_duckdb", "bare_polars", "pandas_with_pyarrow", "bare_pandas")
FULL = {"predictions": SCORED, "slices": ["line"]}
REPEATS_BY_ROWS = {1000: 9, MILLION: 5, 10 * MILLION: 3}


def quick():
    for rows, repeats in REPEATS_BY_ROWS.items():
        folder = data.run(rows)
        jobs = [rival("bare_duckdb", folder), cli("a full run", folder, **FULL)]
        compare(f"{rows:,} rows", jobs, repeats)


def core():
    for rows, repeats in REPEATS_BY_ROWS.items():
        folder = data.run(rows)
        jobs = [
            *(rival(name, folder) for name in BARE),
            cli("killgate, classes only", folder),
            cli("killgate, with a score and a slice", folder, **FULL),
            api("the same from Python", folder, **FULL),
        ]
        if rows <= MILLION:
            jobs.append(api("the same on DataFrames", folder, ["labels", "predictions"], **FULL))
        compare(f"{rows:,} rows", jobs, repeats)


def warm():
    import pandas as pd
    from sklearn.metrics import classification_report

    import killgate

    labels, predictions = (pd.read_csv(data.run(2000) / f"{role}.csv") for role in data.ROLES)
    run, config = labels.merge(predictions, on="id"), {"classes": {"good": "OK"}}
    calls = {
        "classification_report": lambda: classification_report(run["label"], run["prediction"]),
        "evaluate, on two DataFrames": lambda: killgate.evaluate(
            config, labels=labels, predictions=predictions
        ),
    }
    compare_calls("2,000 rows, warm", calls)


def line():
    plain, audited = data.run(MILLION), data.converted(MILLION, "audited", data.to_audit)
    proven = {"miss_kill_rate": {"max": "99%", "confidence": "95%"}}
    jobs = [
        cli("plain run", plain, slices=["line"]),
        cli(
            "an estimate",
            audited,
            labels={"path": "labels.csv", "missing": "estimate"},
            slices=["line"],
            gates=proven,
        ),
        cli(
            "a third file",
            data.converted(MILLION, "mes", data.to_mes),
            attributes={"path": "mes.csv"},
            slices=["machine"],
        ),
    ]
    compare("1,000,000 rows, with a slice", jobs, 7)


def retests():
    def job(name, made_as, keep, time_format, one_in=10):
        folder = data.converted(MILLION, made_as, data.to_retests(time_format, one_in))
        predictions = {"path": "predictions.csv", "repeated": {"keep": keep, "by": "time"}}
        return cli(name, folder, predictions=predictions)

    iso, chinese = "%Y-%m-%d %H:%M:%S", "%Y/%-m/%-d 下午 %I:%M:%S"
    jobs = [
        cli("plain run", data.run(MILLION)),
        job("a tenth retested, keep: last", "retests", "last", iso),
        job("the same with keep: first", "retests", "first", iso),
        job("the same with Chinese times", "retests_chinese", "last", chinese),
        job("every part tested twice", "retests_all", "last", iso, one_in=1),
    ]
    compare("1,000,000 parts", jobs, 7)


def trend(rows=10 * MILLION):
    """Both runs read the same files, and both slices have the same 365 values."""
    time = f"TIMESTAMP '2026-01-01' + to_seconds(i * 365 * 86400 // {rows})"
    folder = data.run(rows, "year", label_columns=f", {time} AS time, CAST({time} AS DATE) AS day")
    jobs = [
        cli("a plain slice of days", folder, slices=["day"]),
        cli("every: day", folder, slices={"day": {"column": "time", "every": "day"}}),
    ]
    compare(f"a year of {rows:,} rows", jobs)


def huge():
    jobs = [
        cli("10M rows", data.run(10 * MILLION), **FULL),
        cli(
            "100M rows, with memory_limit: 3GB", data.run(100 * MILLION), memory_limit="3GB", **FULL
        ),
    ]
    compare("a full run", jobs, 1)


def startup():
    run = cli("run", data.run(1000))
    program = run.command[:3]
    jobs = [
        Job("gate", run.folder, [*program, "gate", run.command[-1]]),
        Job("--help", run.folder, [*program, "--help"]),
    ]
    compare("1,000 rows", [run, *jobs], 9)


def formats():
    def made(name, convert):
        return data.converted(MILLION, name, convert)

    compare(
        "1,000,000 rows",
        [
            cli("clean CSV", data.run(MILLION)),
            cli("Parquet", made("parquet", data.to_parquet), **files(".parquet")),
            cli("JSON Lines", made("jsonl", data.to_json("jsonl")), **files(".jsonl")),
            cli("JSON", made("json", data.to_json("json")), **files(".json")),
            cli(
                "GBK",
                made("gbk", data.to_gbk),
                classes=classes(prefix="划伤"),
                **files(".csv", encoding="gbk"),
            ),
            cli("an empty last row", made("empty", data.with_last_row(",,\n"))),
            cli(
                "failing: an unmatched last row",
                made("stray", data.with_last_row("x.png,OK,L1\n")),
                2,
            ),
            cli("failing: a cut-off last row", made("cut", data.with_last_row("x.png,O")), 2),
        ],
    )
    sheets = data.converted(100_000, "excel", data.to_excel)
    compare(
        "100,000 rows of Excel",
        [rival("calamine", sheets), cli("killgate", sheets, **files(".xlsx"))],
    )


def decisions():
    columns = ", 'C' || i % 3 AS camera, 'S' || i // 4 % 2 AS shift"
    columns += ", 'lot' || i % 5000 AS lot, 'board' || i // 4 AS board"
    folder = data.run(MILLION, "decisions", [*data.STRIDES], columns)
    together = {
        "slices": ["line", "camera", "shift"],
        "unit": "board",
        "baseline": {"path": "baseline.csv"},
    }
    by_lot = {
        "slices": ["lot"],
        "gates": {"slices": {"lot": {"*": {"overkill_rate": {"max": "50%", "confidence": "95%"}}}}},
        "assume": {"columns_are_not_needed": "The boards are made up, and only one job uses them."},
    }
    plain = cli("plain run", folder)
    scored = cli("with a score", folder, predictions=SCORED)
    compare(
        "1,000,000 rows",
        [
            plain,
            cli("three slices, units and a baseline", folder, **together),
            cli("a slice of 5,000 lots, each gated", folder, **by_lot),
            scored,
            Job(
                "tune",
                folder,
                [*scored.command[:3], "tune", scored.command[-1], "--max-miss-kill", "3%"],
            ),
        ],
    )


def tuning():
    """A tuned run, beside the two plain runs on its tuning data and its test data."""
    folder = data.run(MILLION, "tuning", label_columns=", if(i % 2 = 0, 'val', 'test') AS split")
    val, test = ({"path": "labels.csv", "where": {"split": name}} for name in ("val", "test"))
    fixed = SCORED | {"threshold": 0.5}
    section = {"max_miss_kill": "3%", "data": {"labels": val}}
    gates = {"overkill_rate": {"max": "50%"}}
    jobs = [
        cli("the test data", folder, labels=test, predictions=fixed, gates=gates),
        cli("the tuning data", folder, labels=val, predictions=fixed, gates=gates),
        cli("a tuned run", folder, labels=test, predictions=SCORED, tune=section, gates=gates),
    ]
    compare(
        "1,000,000 rows, half of them for tuning", [replace(job, results=None) for job in jobs], 3
    )


def shapes():
    long_ids = f"'D:\\检测站\\' || repeat('第二产线_外观检查/', 8) || {data.PATH_ID}"
    unused = "".join(f", hash(i + {n}) % 1000 AS extra_{n}" for n in range(50))
    for name, shape in {
        "long Chinese ids": {"ids": long_ids},
        "50 unused columns": {"label_columns": unused},
        "500 classes": {"defects": 499},
        "wrong half the time": {"wrong": 0.5},
        "all scores distinct": {"decimals": 15},
    }.items():
        folder = data.run(MILLION, name.replace(" ", "_"), **shape)
        named = classes(shape.get("defects", 4))
        compare(
            f"1,000,000 rows, {name}",
            [rival("bare_duckdb", folder), cli("killgate", folder, classes=named, **FULL)],
        )
    shards = files("/*.csv")
    shards["predictions"]["score"] = "score"
    compare(
        "other shapes",
        [
            cli("1,000,000 rows in one file", data.run(MILLION), **FULL),
            cli(
                "in 1,000 shards",
                data.converted(MILLION, "shards", data.to_shards),
                **FULL | shards,
            ),
            cli("10,000 images of 12 megapixels", data.gallery(), image_folder="images", **FULL),
        ],
    )


def boxes():
    keys = files(".json", format="coco") | {"classes": {"good": "OK"}}
    folder = data.coco(50_000, 2, 10)
    others = [rival(name, folder) for name in ("pycocotools", "faster_coco_eval", "hotcoco")]
    coco = cli("killgate", folder, **keys)
    texts = files("", format="yolo") | {"inspected": "images.txt", "classes": classes(6, "")}
    yolo = cli("killgate, on the same as YOLO files", data.yolo(folder), **texts)
    compare("50,000 images, 500,000 boxes", [*others, coco, yolo])
    crowded = data.coco(1, 5000, 5000)
    compare(
        "one image, 5,000 boxes",
        [rival("pycocotools", crowded), cli("killgate", crowded, **keys)],
        1,
    )


def libraries():
    folder = data.run(MILLION)
    others = [rival(name, folder) for name in ("scikit_learn", "pycm", "evidently")]
    compare("1,000,000 rows", [cli("killgate", folder, **FULL), *others], 1)


def spark():
    folder = data.run(MILLION)
    engines = [cli(name, folder, engine=name, **FULL) for name in ("duckdb", "spark")]
    compare("1,000,000 rows", engines, 1)


SUITES = {
    suite.__name__: suite
    for suite in (
        quick,
        core,
        warm,
        startup,
        formats,
        decisions,
        line,
        retests,
        tuning,
        trend,
        shapes,
        boxes,
        masks,
        libraries,
        spark,
        huge,
    )
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=", ".join(SUITES))
    parser.add_argument(
        "--against",
        type=Path,
        metavar="CHECKOUT",
        help="also time the killgate that is installed in CHECKOUT/.venv",
    )
    options = parser.parse_args()
    chosen = list(SUITES)[:-1] if options.suites == ["all"] else options.suites or ["core"]
    if not set(chosen) <= set(SUITES):
        parser.error(f"the suites are: {', '.join(SUITES)}.")
    if options.against:
        if not (options.against / ".venv/bin/python").exists():
            parser.error(f"{options.against} has no .venv with killgate installed.")
        CHECKOUTS.append(options.against.resolve())
    # As pip does on installing, and has done for pandas.
    for checkout in [data.HOME.parents[1], *CHECKOUTS]:
        compileall.compile_dir(checkout / "pipeline", quiet=1)
    for name in chosen:
        SUITES[name]()
