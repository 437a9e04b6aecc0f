"""What every result can do. results.py has their fields."""

from __future__ import annotations

import html
import json
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

# These have the user's own names as keys, so they stay dicts.
MAPS = frozenset(["categories", "settings", "outputs", "values", "summary", "figures"])


def wrapped(value: Any, key: str = "") -> Any:
    if isinstance(value, list):
        return [wrapped(one) for one in value]
    return Record(value) if isinstance(value, dict) and key not in MAPS else value


class Record:
    """A JSON object whose fields are attributes."""

    def __init__(self, fields: dict[str, Any]) -> None:
        self._fields = fields

    if not TYPE_CHECKING:  # or a checker would allow any name

        def __getattr__(self, name: str) -> Any:
            if name.startswith("_") or name not in self._fields:
                raise AttributeError(name)
            return self[name]

    def __getitem__(self, name: str) -> Any:
        return wrapped(self._fields[name], name)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._fields]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Record) and self._fields == other._fields

    def __repr__(self) -> str:
        return repr(self._fields)

    def to_dict(self) -> dict[str, Any]:
        copy: dict[str, Any] = json.loads(json.dumps(self._fields))
        return copy


class Report(Record):
    """A command's whole answer. It prints as the command line does, and a notebook shows it as a page."""

    version: int
    notes: list[str]

    def __init__(self, render: Callable[[str], bytes], exit_code: int) -> None:
        self._render = render
        self.exit_code = exit_code

    @cached_property
    def _fields(self) -> dict[str, Any]:  # type: ignore[override]
        return self.to_dict()

    @property
    def ok(self) -> bool:
        """Whether the command line would exit 0."""
        return self.exit_code == 0

    def render(self, format: str) -> str:
        """As text, json, csv, markdown, junit, html or sbatch."""
        return self._render(format).decode(errors="replace")

    def to_dict(self) -> dict[str, Any]:
        """The command line's JSON."""
        fields: dict[str, Any] = json.loads(self.render("json"))
        return fields

    def __repr__(self) -> str:
        return self.render("").rstrip("\n")

    def _repr_html_(self) -> str | None:
        # In a frame, since the page's styles would otherwise be the whole notebook's.
        page = html.escape(self.render("html"))
        return f'<iframe srcdoc="{page}" sandbox="allow-scripts" style="width:100%;height:40rem;border:0"></iframe>'


class Made(Report):
    """The report of a command that makes a file. `text` is that file."""

    def __init__(self, render: Callable[[str], bytes], exit_code: int, make_text: Callable[[], bytes]) -> None:
        super().__init__(render, exit_code)
        self._make_text = make_text

    @cached_property
    def text(self) -> str:
        return self._make_text().decode(errors="replace")
