"""Turns a function's arguments into the text that the command line would have been given."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from vramplan import _engine
from vramplan._errors import Error
from vramplan._reports import Made


class Option(NamedTuple):
    name: str
    kind: str
    value_name: str
    help: str

    @property
    def is_operand(self) -> bool:
        return self.kind in ("operand", "operands", "program")


OPTIONS = {
    command: {row[0].replace("-", "_"): Option(*row) for row in rows}
    for command, (_, rows) in _engine.commands().items()
}


def is_several(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, (str, bytes, Mapping)) and not is_document(value)


def is_document(value: object) -> bool:
    """What stands in place of a file: a dict, a transformers config, an earlier result, or an open file."""
    return isinstance(value, Mapping) or hasattr(value, "to_dict") or hasattr(value, "read")


def text_of(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, Mapping):
        return json.dumps(value)
    if is_several(value):
        return "[" + ", ".join(map(text_of, value)) + "]"  # type: ignore[call-overload]
    return os.fsdecode(value) if isinstance(value, (bytes, os.PathLike)) else str(value)


def values_to_try(values: Any) -> str:
    if isinstance(values, range) and values and values.step > 0:
        return f"{values[0]}..{values[-1]}:{values.step}"
    return ",".join(map(text_of, values)) if is_several(values) else text_of(values)


def contents_of(document: Any) -> bytes:
    if isinstance(document, Made):
        return document.text.encode()
    if hasattr(document, "read"):
        text = document.read()
        return text.encode() if isinstance(text, str) else bytes(text)
    if not isinstance(document, Mapping):
        # The first is what a transformers config writes as config.json.
        document = document.to_diff_dict() if hasattr(document, "to_diff_dict") else document.to_dict()
    return json.dumps(dict(document), indent=1, ensure_ascii=False, default=str).encode()


@dataclass
class Request:
    command: str
    options: dict[str, list[str]] = field(default_factory=dict)
    files: dict[str, bytes] = field(default_factory=dict)

    def add(self, option: Option, value: Any) -> None:
        if option.kind == "toggle":
            if value:
                self.options[option.name] = ["true"]
        elif isinstance(value, Mapping) and "=" in option.value_name:
            spell = values_to_try if "RANGE" in option.value_name else text_of
            self.options.setdefault(option.name, []).extend(f"{key}={spell(one)}" for key, one in value.items())
        elif is_several(value) and option.name == "layers":
            self.add(option, values_to_try(list(value)))
        elif is_several(value):
            for one in value:
                self.add(option, one)
        else:
            text = self.add_file(option, value) if is_document(value) else text_of(value)
            self.options.setdefault(option.name, []).append(text)

    def add_file(self, option: Option, document: object) -> str:
        earlier = len(self.options.get(option.name, []))
        name = f"<{option.name} {earlier + 1}>" if earlier else f"<{option.name}>"
        self.files[name] = contents_of(document)
        return name

    def call(self) -> _engine.Outcome:
        options = {name: list(map(os.fsencode, values)) for name, values in self.options.items()}
        return _engine.call(self.command, options, self.files)


def request_of(command: str, keywords: Mapping[str, object], **operands: object) -> Request:
    request = Request(command)
    for name, value in [*operands.items(), *keywords.items()]:
        if name not in OPTIONS[command]:
            hint = "it takes " + ", ".join(OPTIONS[command])
            message = f"{command} has no keyword '{name}'"
            raise Error(f"error: {message}\nhint: {hint}", message, hint)
        if value is not None:
            request.add(OPTIONS[command][name], value)
    return request
