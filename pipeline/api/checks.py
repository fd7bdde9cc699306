"""The checks that the set-up page keeps in the project folder, which is the current folder.

checks/NAME/config.yaml      an ordinary config, for `killgate run` and DVC
checks/NAME/answers.json     the chosen files and the answers, as they are on the page
checks/NAME/files/DAY/       the files that were dropped in on that day
checks/NAME/converted/ID/    a table that was converted, so that a config can read it
checks/NAME/results/TIME/    the reports of one run, with its config
"""

import csv
import hashlib
import io
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path
from typing import IO, Literal, Self

from pydantic import BaseModel, ValidationError

from ..common.errors import KillgateError, explained_os_errors, quoted
from ..common.formulas import guarded
from ..common.language import tr
from ..questions.question import Answer
from ..release import storage
from ..release.stored import read_results
from ..results.blocks import KILLS
from ..results.verdict import Verdict
from ..wording.numbers import NOTHING, out_of, percent
from ..wording.words import verdict_word
from .project_folder import confined, numbered_paths, offered_inputs, plain_name

__all__ = ["Check", "Choices", "KillgateError", "SavedResult", "Slot", "explained_os_errors"]

Slot = Literal["labels", "predictions", "images"]
_CHECKS = Path("checks")
_CONFIG = "config.yaml"
_ANSWERS = "answers.json"
_TIME = "%Y-%m-%d_%H%M%S"


class Choices(BaseModel):
    """All that the user has chosen. `matrix_classes` are those of the last matrix that she typed."""

    paths: dict[Slot, str] = {}
    answers: dict[str, Answer] = {}
    matrix_classes: list[str] = ["OK", "NG"]


@dataclass(frozen=True)
class SavedResult:
    """One earlier run, in words. If its results can't be read, it has only a `problem`."""

    name: str
    time: str
    verdict: Verdict | None = None
    verdict_word: str = ""
    miss_kill: str = ""
    overkill: str = ""
    files: str = ""
    problem: str = ""


@dataclass(frozen=True)
class Check:
    name: str

    @classmethod
    def all(cls) -> list[Self]:
        found = []
        for path in sorted(confined(_CHECKS).glob(f"*/{_ANSWERS}")):
            with suppress(KillgateError):
                found.append(cls.open(path.parent.name))
        return found

    @classmethod
    def open(cls, name: str) -> Self:
        if not (check := cls(name))._path(_ANSWERS).is_file():
            raise KillgateError(tr("There is no check called {name}.", name=quoted(name)))
        return check

    @classmethod
    def create(cls, name: str) -> Self:
        check = cls(name.strip())
        if check._path().exists():
            raise KillgateError(
                tr(
                    "The name {name} is taken by another check. Open that check, or choose another name.",
                    name=quoted(check.name),
                )
            )
        check._path().mkdir(parents=True)
        check.keep(Choices())
        return check

    def _path(self, *names: str) -> Path:
        return confined(_CHECKS.joinpath(*map(plain_name, (self.name, *names))))

    @property
    def config_path(self) -> Path:
        return self._path(_CONFIG)

    @property
    def output(self) -> Path:
        """Where `killgate run` writes. The page's own results are kept apart from it."""
        return self._path("reports")

    def choices(self) -> Choices:
        path = self._path(_ANSWERS)
        try:
            return Choices.model_validate_json(_text(path))
        except ValidationError:
            raise KillgateError(
                tr("{path} is damaged. Restore it, or start a new check.", path=path.as_posix())
            ) from None

    def keep(self, choices: Choices) -> None:
        self._replace(_ANSWERS, choices.model_dump_json(indent=2) + "\n")

    def _replace(self, name: str, text: str) -> None:
        """A crash leaves the old file or the new one, and never half of one."""
        unfinished = self._path(f".{name}.unfinished")
        unfinished.write_text(text, "utf-8", newline="\n")
        unfinished.replace(self._path(name))

    def offered_inputs(self) -> list[str]:
        return offered_inputs(self._path("files"), skipped=_CHECKS)

    def place_for(self, name: str) -> str:
        """Names a folder of `files` that has nothing called `name`, so that nothing is replaced."""
        days = numbered_paths(self._path("files"), date.today().isoformat())
        return next(day.name for day in days if not self._path("files", day.name, name).exists())

    def add_file(self, place: str, name: str, content: IO[bytes]) -> str:
        """Stores a file, whose `name` may start with folders. Gives the path of the name's first part."""
        names = name.split("/")
        path = self._path("files", place, *names)
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            shutil.copyfileobj(content, file)
        return self._path("files", place, names[0]).as_posix()

    def add_converted_table(self, sheet: str, rows: list[list[str]]) -> str:
        return self._add_converted(f"{Path(sheet).stem}.csv", csv_for_excel(rows))

    def add_list_of_images(self, folder: str, names: list[str]) -> str:
        return self._add_converted(f"{Path(folder).name}.txt", "\n".join(names).encode())

    def _add_converted(self, name: str, content: bytes) -> str:
        """Stores a file in a folder that is named after its content, so an earlier run keeps its own."""
        digest = hashlib.sha256(content).hexdigest()[:10]
        path = self._path("converted", digest, name)
        if not path.exists() or path.read_bytes() != content:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        return path.as_posix()

    def would_replace_config(self, config_text: str) -> bool:
        return self.config_path.exists() and _text(self.config_path) != config_text

    def config_was_edited(self) -> bool:
        """Tells whether the config is one that the page never wrote."""
        written = (self._path("results", name, _CONFIG) for name in self._result_names())
        own = {_text(path) for path in written if path.exists()}
        return self.config_path.exists() and _text(self.config_path) not in own

    def save(self, config_text: str, reports: Path, *, may_replace: bool) -> str:
        """Saves the config, and a copy of the `reports` folder. Gives the name of that result."""
        if self.would_replace_config(config_text) and not may_replace:
            raise KillgateError(
                tr("{path} would be replaced. Tick the box to allow that.", path=self.config_path)
            )
        now = datetime.now().strftime(_TIME)
        if self.config_was_edited():
            shutil.copyfile(self.config_path, self._path(f"config-until-{now}.yaml"))
        folder = next(p for p in numbered_paths(self._path("results"), now) if not p.exists())
        shutil.copytree(reports, folder, ignore=shutil.ignore_patterns(".*"))
        (folder / _CONFIG).write_text(config_text, "utf-8", newline="\n")
        self._replace(_CONFIG, config_text)
        return folder.name

    def _result_names(self) -> list[str]:
        found = self._path("results").glob(f"*/{storage.RESULTS}")
        return sorted((path.parent.name for path in found), reverse=True)

    def results(self) -> Iterator[SavedResult]:
        """Gives the earlier results, with the newest first."""
        return map(self.result, self._result_names())

    def result(self, name: str) -> SavedResult:
        time = name
        with suppress(ValueError):
            time = f"{datetime.strptime(name[:17], _TIME):%Y-%m-%d %H:%M}"
        try:
            run, document = read_results(self.result_file(name, storage.RESULTS).parent)
        except KillgateError as error:
            return SavedResult(name, time, problem=str(error))
        whole = run.whole

        def rate(key: str) -> str:
            if document.get(key) is None:
                return NOTHING
            mistakes, total = map(whole.count, KILLS[key])
            # An audit's counts are estimates.
            counts = "" if "estimate" in run.tree else f" ({out_of(mistakes, total)})"
            return percent(document[key]) + counts

        return SavedResult(
            name,
            time,
            run.verdict,
            verdict_word(run.verdict),
            rate("miss_kill_rate"),
            rate("overkill_rate"),
            ", ".join(Path(path).name for path in run.fingerprint.files),
        )

    def result_file(self, result: str, name: str) -> Path:
        return self._path("results", result, name)


def _text(path: Path) -> str:
    return path.read_text("utf-8-sig", "replace")


def csv_for_excel(rows: list[list[str]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(guarded, row) for row in rows)
    # Excel needs the mark at the start to show Chinese.
    return text.getvalue().encode("utf-8-sig")
