"""A folder with inputs and a config, and the ways to run killgate in it."""

import csv
import io
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

import killgate
from killgate.commands.cli import app

ROOT = Path(__file__).parent.parent
DEFAULTS = {
    "labels": "{path: labels.csv}",
    "predictions": "{path: predictions.csv}",
    "classes": "{good: [OK]}",
}
# One right pass, one overkill, one miss and one catch.
LABELS = "id,label\na,OK\nb,OK\nc,NG\nd,NG\n"
PREDICTIONS = "id,prediction\na,OK\nb,NG\nc,OK\nd,NG\n"
ONE_TABLE = "labels: {path: run.csv}\npredictions: {path: run.csv}\n"
WAIVER = "waiver: {max: 1, by: Quality, reason: DEV-41, until: '2099-12-31'}"


def stages_in(printed):
    """The text for dvc.yaml, from what `init` printed."""
    return printed[printed.index("stages:") :].partition("\n\n")[0]


def csv_text(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


def environment(**extra):
    """With this Python's scripts first on the PATH, as in an activated environment."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return {**os.environ, "PATH": path, **extra}


class Project:
    def __init__(self, folder):
        self.folder = folder
        self.reports = folder / "reports"

    def write(self, name, content, encoding="utf-8"):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    def files(self, labels=LABELS, predictions=PREDICTIONS):
        self.write("labels.csv", labels)
        self.write("predictions.csv", predictions)
        return self

    def samples(self, header, *groups):
        """Writes the inputs from groups of equal samples: ("OK,NG", 3) under "label,prediction"."""
        rows = [
            dict(zip(header.split(","), cells.split(","), strict=True))
            for cells, count in groups
            for _ in range(count)
        ]
        rows = [{"id": f"s{number:04}", **row} for number, row in enumerate(rows)]
        answers = [name for name in rows[0] if name in ("prediction", "score")]
        tables = {
            "labels": ["id", *(n for n in rows[0] if n not in ("id", "baseline", *answers))],
            "predictions": ["id", *answers],
            **({"baseline": ["id", "baseline"]} if "baseline" in rows[0] else {}),
        }
        for role, names in tables.items():
            head = ["prediction" if name == "baseline" else name for name in names]
            body = [[row[name] for name in names] for row in rows]
            self.write(f"{role}.csv", csv_text([head, *(body if role == "labels" else body[::-1])]))
        return self

    def copy_examples(self):
        for name in ("configs", "examples"):
            shutil.copytree(ROOT / name, self.folder / name)
        return self

    def config(self, text=""):
        """Writes config.yaml, adding the required keys that the text lacks."""
        given = {line.partition(":")[0] for line in text.splitlines()}
        rest = "".join(f"\n{key}: {value}" for key, value in DEFAULTS.items() if key not in given)
        self.write("config.yaml", f"{text}{rest}\n")
        return self

    def evaluate(self, text="", **options):
        self.config(text)
        return killgate.evaluate("config.yaml", **options)

    def error(self, text="", **options):
        with pytest.raises(killgate.KillgateError) as caught:
            self.evaluate(text, **options)
        return str(caught.value)

    def cli(self, *arguments, **options):
        """In this process, which is quick."""
        return CliRunner().invoke(app, list(arguments), catch_exceptions=False, **options)

    def process(self, *arguments, **variables):
        command = [sys.executable, "-m", "killgate", *arguments]
        return subprocess.run(
            command, capture_output=True, env=environment(**variables), timeout=120
        )

    def output(self, name):
        text = (self.reports / name).read_text("utf-8-sig")
        return json.loads(text) if name.endswith(".json") else text

    def snapshot(self):
        return {path: path.read_bytes() for path in self.reports.rglob("*") if path.is_file()}
