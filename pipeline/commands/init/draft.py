"""A config in the making."""

from dataclasses import dataclass, field
from typing import Any

from ...config.inputs import BOX_FORMATS


@dataclass
class Proposal:
    """`comments` go beside a key, by its path. `questions` are what the user must still settle."""

    content: dict[str, Any]
    seen: list[str] = field(default_factory=list)
    predicted: list[str] = field(default_factory=list)
    comments: dict[tuple[str, ...], str] = field(default_factory=dict)
    questions: list[str] = field(default_factory=list)

    def ask(self, path: tuple[str, ...], question: str) -> None:
        self.comments[path] = question
        self.questions.append(f"{'.'.join(path)}: {question}")

    def id_column(self, role: str) -> str | None:
        column: str | None = self.content[role].get("id")
        return column

    def has_boxes(self, *roles: str) -> bool:
        sources = [self.content[role] for role in roles or ("labels", "predictions")]
        return any("box" in keys or keys.get("format") in BOX_FORMATS for keys in sources)
