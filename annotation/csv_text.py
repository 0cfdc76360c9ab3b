"""Write CSV that a spreadsheet shows as text, and undo that when reading it back."""

import csv
import io
import re
from collections.abc import Iterable
from typing import Any

# Apostrophes already in front get one more, so that taking one off always restores the text.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
GUARD = rf"^'(?={_FORMULA.pattern})"  # matches the apostrophe that was added


def csv_header(columns: Iterable[str]) -> bytes:
    """With a byte-order mark, without which Excel garbles UTF-8."""
    return "\ufeff".encode() + csv_lines([columns])


def csv_lines(rows: Iterable[Iterable[Any]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(map(_cell, row) for row in rows)
    return text.getvalue().encode()


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return f"'{value}" if _FORMULA.match(value) else value
    return str(value).lower() if isinstance(value, bool) else value
