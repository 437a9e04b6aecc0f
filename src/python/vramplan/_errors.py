"""The one exception."""

from __future__ import annotations


class Error(ValueError):
    """Bad input. It prints as the command line does; `file`, `line` and `column` are None where it has no place."""

    def __init__(
        self,
        description: str,
        message: str | None = None,
        hint: str | None = None,
        file: str | None = None,
        line: int | None = None,
        column: int | None = None,
    ) -> None:
        super().__init__(description)
        self.message = message or description
        self.hint = hint
        self.file = file
        self.line = line
        self.column = column


def from_engine(description: bytes, message: bytes, hint: bytes, file: bytes, line: int, column: int) -> Error:
    whole, *parts = (text.decode(errors="replace") for text in (description, message, hint, file))
    return Error(whole.rstrip(), parts[0], parts[1] or None, parts[2] or None, line or None, column or None)
