"""Read judgments CSVs into one table."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from annotation.csv_text import GUARD
from annotation.errors import StudyError
from annotation.judgments import COLUMNS
from annotation.report.votes import REQUIRED
from annotation.tables import read_table
from annotation.text import name_key

_NAME_COLUMNS = (("rater",), ("criterion",), ("system_a", "system_b", "left"), ("study",))


def read_judgments(paths: Sequence[Path]) -> pd.DataFrame:
    """All the files' rows, each indexed by its file and line. `build_report` counts a repeated judgment once."""
    table = pd.concat([_read(path) for path in paths]).fillna("")
    for names in _NAME_COLUMNS:
        present = [name for name in names if name in table]
        if present and (respelled := _usual_spellings(pd.concat([table[name] for name in present]))):
            table[present] = table[present].replace(respelled)
    return table


def _read(path: Path) -> pd.DataFrame:
    table = read_table(path, COLUMNS)
    if missing := [name for name in REQUIRED if name not in table]:
        raise StudyError(f"{path.name} has no column named {', '.join(missing)}. Judgments need {', '.join(REQUIRED)}.")
    for name in table:
        if "\n'" in "\n" + "\n".join(np.asarray(table[name])):  # far quicker than trying every cell
            table[name] = table[name].str.replace(GUARD, "", regex=True)
    return table.set_axis([f"{path}, line {line}" for line in table.index])


def _usual_spellings(names: pd.Series) -> dict[str, str]:
    """From each rarer spelling of a name to its commonest: a stray "Coherence" is not a second criterion."""
    usual: dict[str, str] = {}
    spellings = {name: usual.setdefault(name_key(name), name) for name in names.value_counts().index}
    return {name: spelling for name, spelling in spellings.items() if name != spelling}
