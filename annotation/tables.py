"""Read a table from a CSV, TSV or Excel file, as people save them."""

import csv
import io
import re
import unicodedata
import zipfile
from collections.abc import Collection, Iterator
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from annotation.errors import StudyError

MAX_BYTES = 256 * 2**20
MAX_COLUMNS = 1000
_HEADER_SEARCH_ROWS = 30
_SEPARATORS = ",;\t|"
# Of an Excel number format. The unnamed parts are colours, locales and padding.
_FORMAT_PART = re.compile(
    r'"(?P<quoted>[^"]*)"|\[\$(?P<currency>[^]-]*)[^]]*]|\[[^]]*]|[_*].|\\(?P<escaped>.)'
    r"|(?P<sign>[%$€£¥₹])|(?P<digits>[0#?@]|General)"
)

# The line on which it starts, and its cells. The garbage collector skips tuples of text, which speeds up large files.
Row = tuple[int, tuple[str, ...]]


def read_table(path: Path, expected: Collection[str] = ()) -> pd.DataFrame:
    """The file's table as stripped strings, indexed by the line (in Excel, the row) on which each row starts.

    `expected` names columns that the caller knows. They locate the header, and come back in the caller's spelling
    whatever their case and spacing in the file. The caller checks that those it needs are there.
    """
    known = {column_key(name): name for name in expected}
    try:
        _check_size(path, path.stat().st_size)
        if path.suffix.lower() in {".xls", ".ods", ".numbers"}:
            raise StudyError(f"{path.name}: this kind of workbook cannot be read. Save it as .xlsx or CSV.")
        rows = _sheet_rows(path, known) if path.suffix.lower() in {".xlsx", ".xlsm"} else _text_rows(path, known)
    except OSError as error:
        raise StudyError(f"Cannot read {path}: {error.strerror}.") from None
    if not rows:
        raise StudyError(f"{path.name} is empty.")
    header, *body = rows[_find_header(rows, known)[0] :]
    return _table(path, header, body, known)


def column_key(name: str) -> str:
    """What spellings of one column name share: "System A", "systemA" and "system_a" have the same key."""
    return re.sub(r"[\s\ufeff_-]+", "", unicodedata.normalize("NFKC", name).casefold())


def _check_size(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise StudyError(f"{path.name} holds {size / 2**20:,.0f} MB; the limit is {MAX_BYTES // 2**20} MB.")


def _find_header(rows: list[Row], known: Collection[str]) -> tuple[int, tuple[int, int]]:
    """The header's position and its merit: the first row with the most known names, or else with the most cells."""
    heads = [[cell for cell in cells if cell] for _, cells in rows[:_HEADER_SEARCH_ROWS]]
    hits = [len({column_key(cell) for cell in cells} & set(known)) for cells in heads]
    # A title can be a known name by chance, but a title fills one cell.
    merits = [(hit if len(cells) > 1 else 0, len(cells)) for hit, cells in zip(hits, heads, strict=True)]
    best = max(merits, default=(0, 0))
    deciding = 0 if best[0] else 1
    position = next((n for n, merit in enumerate(merits) if merit[deciding] == best[deciding]), 0)
    return position, merits[position] if merits else best


def _text_rows(path: Path, known: Collection[str]) -> list[Row]:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise StudyError(f'{path.name}, line {line}: not UTF-8 text. Save the file as "CSV UTF-8".') from None
    if declared := re.match(r'"?sep=([^"\n])"?\s*?(?=\n)', text, re.IGNORECASE):
        return list(_parse(path, text[declared.end() :], declared[1]))

    def merit(separator: str) -> tuple[int, int]:
        rows: list[Row] = []
        with suppress(StudyError):  # Under the wrong separator, quotes fall in odd places.
            rows.extend(islice(_parse(path, text[: 2**20], separator), _HEADER_SEARCH_ROWS))
        position, (hits, _) = _find_header(rows, known)
        widths = [len(cells) for _, cells in rows[position:]]
        return hits, widths.count(widths[0]) if widths and widths[0] > 1 else 0

    return list(_parse(path, text, max(_SEPARATORS, key=merit)))


def _parse(path: Path, text: str, separator: str) -> Iterator[Row]:
    # Strict, because a quote left open would otherwise swallow the rows after it without a word.
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=separator != " ", strict=True)
    line = 1
    try:
        for cells in reader:
            if any(stripped := tuple(map(str.strip, cells))):
                yield line, stripped
            line = reader.line_num + 1
    except csv.Error as error:
        cause = "a quotation mark is misplaced or not closed, or a cell is too long"
        raise StudyError(f"{path.name}, line {line}: {cause} ({error}).") from None


def _sheet_rows(path: Path, known: Collection[str]) -> list[Row]:
    """The rows of the one sheet that holds the table."""
    sheets = _read_sheets(path)
    merits = {name: _find_header(rows, known)[1] for name, rows in sheets.items()}
    best = max(merits.values(), default=(0, 0))
    names = [name for name, merit in merits.items() if (merit[0] == best[0] if best[0] else merit == best)]
    if len(names) > 1:
        raise StudyError(f"{path.name}: the sheets {' and '.join(names)} each hold a table. Keep one of them.")
    return sheets[names[0]] if names else []


def _read_sheets(path: Path) -> dict[str, list[Row]]:
    import openpyxl  # Slow to import, and most tables are CSV.

    sheets = {}
    try:
        with zipfile.ZipFile(path) as archive:
            _check_size(path, sum(member.file_size for member in archive.infolist()))
        with closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as workbook:
            for sheet in workbook.worksheets:
                sheet.reset_dimensions()  # The stated size can be wrong in either direction.
                rows = (
                    (number, tuple(map(_cell_text, cells[: MAX_COLUMNS + 1])))
                    for number, cells in enumerate(sheet.iter_rows(), 1)
                )
                sheets[sheet.title] = [row for row in rows if any(row[1])]
    except (StudyError, PermissionError):
        raise
    except Exception as error:  # A damaged workbook can fail in zipfile, zlib, the XML parser or anywhere in openpyxl.
        raise StudyError(f"{path.name} is not a readable Excel workbook ({error}).") from None
    return {name: rows for name, rows in sheets.items() if rows}


def _cell_text(cell: Any) -> str:
    """A number keeps the percent sign, currency or unit that its format shows: Excel holds 15% as 0.15."""
    value = cell.value
    if type(value) not in (int, float) or cell.number_format == "General":
        return "" if value is None else str(value).strip()
    before, after, percent, in_front = "", "", False, True
    for part in _FORMAT_PART.finditer(cell.number_format.partition(";")[0]):
        literal = part["quoted"] or part["currency"] or part["escaped"] or part["sign"] or ""
        before, after = (before + literal, after) if in_front else (before, after + literal)
        in_front &= not part["digits"]
        percent |= part[0] == "%"
    return f"{before}{value * 100 if percent else value:.15g}{after}".strip()


def _table(path: Path, header: Row, body: list[Row], known: dict[str, str]) -> pd.DataFrame:
    names = [known.get(column_key(cell), cell) for cell in header[1]]
    while not names[-1]:
        names.pop()
    width = len(names)
    if width > MAX_COLUMNS:
        raise StudyError(f"{path.name} has more than {MAX_COLUMNS:,} columns, which is the limit.")
    if repeated := next((name for name in names if name and names.count(name) > 1), None):
        raise StudyError(f"{path.name}, line {header[0]}: two columns are named {repeated!r}.")
    for line, cells in body:
        if any(cells[width:]):
            raise StudyError(
                f"{path.name}, line {line}: more cells than the {width} that line {header[0]} names. "
                "Name every column, and put quotation marks around text that contains the separator."
            )
    padded = [cells[:width] + ("",) * (width - len(cells)) for _, cells in body]
    table = pd.DataFrame(padded, [line for line, _ in body], names, dtype=str)
    table = _without_repeated_header(table)
    for position in (n for n, name in enumerate(names) if not name):
        # pandas and R write their row numbers under an empty name; anything else there would be lost.
        if not table.iloc[:, position].str.fullmatch(r"\d*").all():
            raise StudyError(f"{path.name}, line {header[0]}: column {position + 1} has values but no name.")
    return table.loc[:, [bool(name) for name in names]]


def _without_repeated_header(table: pd.DataFrame) -> pd.DataFrame:
    """Files that were joined end to end have their header again in the middle."""
    repeats = table
    for position, key in enumerate(map(column_key, table.columns)):
        cells = repeats.iloc[:, position]
        repeats = repeats[cells.isin([cell for cell in cells.unique() if column_key(cell) == key])]
    return table.drop(repeats.index)
