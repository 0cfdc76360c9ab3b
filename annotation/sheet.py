"""Read systems' outputs from a sheet: a row for each item, a context column and a column for each system."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal

import pandas as pd

from annotation.errors import StudyError
from annotation.items import Item, Message, Scene
from annotation.tables import column_key, read_table
from annotation.text import id_key, name_key

Role = Literal["context", "system", "item", "dialogue", "target", "profile", "knowledge", "field", "ignore"]

_NAMES: dict[Role, tuple[str, ...]] = {
    "context": (
        *("context", "conversation", "history", "dialogue_history", "dialog_history", "dialogue_context"),
        *("prompt", "input", "question", "query", "user", "上下文", "对话历史", "contexte", "contexto", "kontext"),
    ),
    "item": ("item", "item_id", "id", "index", "no", "#"),
    "dialogue": ("dialogue_id", "dialog_id", "conversation_id", "dialogue", "dialog"),
    "target": ("target", "goal"),
    "profile": ("profile", "user_profile", "persona"),
    "knowledge": ("knowledge", "facts"),
    "field": (
        *("split", "set", "domain", "category", "topic", "type", "language", "turn", "date", "source"),
        *("note", "notes", "comment", "comments", "remarks"),
    ),
}
_ROLES = {name: role for role, names in _NAMES.items() for name in names}
_SPEAKERS: dict[str, Literal["user", "system"]] = {
    **dict.fromkeys(("user", "human", "用户"), "user"),
    **dict.fromkeys(("system", "assistant", "bot", "系统"), "system"),
}
_REPEATABLE = ("system", "field", "ignore")


class Sheet:
    def __init__(self, path: Path, named: Sequence[str] = ()) -> None:
        """`named` are columns that the owner has named."""
        self._name = path.name
        self._table = read_table(path, [*_ROLES, *named])
        if self._table.empty:
            raise StudyError(f"{self._name} has a header and no rows.")

    def roles(self, chosen: Mapping[str, Role]) -> dict[str, Role]:
        """Each column's role: the owner's choice, or else what its name and its cells suggest."""
        columns = {column_key(column): column for column in self._table}
        if missing := next((name for name in chosen if column_key(name) not in columns), None):
            raise StudyError(f"{self._name} has no column {missing!r}. Its columns are {', '.join(self._table)}.")
        roles = {columns[column_key(name)]: role for name, role in chosen.items()}
        systems_chosen = "system" in roles.values()
        for column in (column for column in self._table if column not in roles):
            role = _suggested(column, self._table[column])
            taken = systems_chosen if role == "system" else role not in _REPEATABLE and role in roles.values()
            roles[column] = "field" if taken else role
        return {column: roles[column] for column in self._table}

    def turns(self, roles: Mapping[str, Role]) -> list[Item]:
        single = {role: column for column, role in roles.items() if role not in _REPEATABLE}
        systems = [column for column, role in roles.items() if role == "system"]
        fields = [column for column, role in roles.items() if role == "field"]
        self._check(roles, single, systems)
        turns = []
        spellings: dict[tuple[str, str], str] = {}  # A stray "Seen" is not a second group beside "seen".
        for number, (line, row) in enumerate(self._table.to_dict("index").items(), 1):
            if empty := next((system for system in systems if not row[system]), None):
                raise StudyError(
                    f'{self._name}, line {line}: the column {empty!r} is empty. Fill it in, write "(no reply)" if the '
                    "system said nothing, delete the row, or give the column another role."
                )
            cells = {role: row[column] for role, column in single.items()}
            name = cells.get("item") or f"row-{number}"
            scene = Scene(
                target=cells.get("target", ""),
                profile=_lines(cells.get("profile", "")),
                knowledge=_lines(cells.get("knowledge", "")),
            )
            turn = Item(
                id=name,
                dialogue=cells.get("dialogue") or name,
                scene=scene,
                context=_messages(cells["context"]),
                outputs={system: _output(row[system]) for system in systems},
                fields={c: spellings.setdefault((c, name_key(row[c])), row[c]) for c in fields},
            )
            turns.append(turn)
        return turns

    def _check(self, roles: Mapping[str, Role], single: Mapping[Role, str], systems: Sequence[str]) -> None:
        if twice := next((c for c, role in roles.items() if role in single and single[role] != c), None):
            raise StudyError(f"{self._name}: {twice!r} and {single[roles[twice]]!r} cannot both be the {roles[twice]}.")
        columns = f"Its columns are {', '.join(roles)}."
        if "context" not in single:
            raise StudyError(f'{self._name}: say which column is the context, or name it "context". {columns}')
        if len(systems) < 2:
            raise StudyError(f"{self._name}: a study needs a column for each of two or more systems. {columns}")
        if "item" in single:
            items = self._ids(single["item"])
            if not (repeated := items[items.duplicated() & (items != "")]).empty:
                raise StudyError(f"{self._name}, line {repeated.index[0]}: the item {repeated.iloc[0]!r} comes twice.")
        # A blank may mean no dialogue or, under a merged cell, the one above.
        if "dialogue" in single and (blank := self._ids(single["dialogue"]) == "").any():
            raise StudyError(
                f"{self._name}, line {blank.idxmax()}: the column {single['dialogue']!r} is empty. Give every row its "
                "dialogue's id, without merged cells, or give the column another role."
            )

    def _ids(self, column: str) -> "pd.Series[str]":
        """As the report will read them, so that it can refuse none once the votes are in."""
        ids = []
        for line, cell in self._table[column].items():
            try:
                ids.append(id_key(cell))
            except ValueError:
                raise StudyError(f"{self._name}, line {line}: {column} should be an id, not {cell!r}.") from None
        return pd.Series(ids, self._table.index)


def _suggested(name: str, cells: "pd.Series[str]") -> Role:
    filled = cells[cells != ""]
    if filled.empty and _ROLES.get(name) != "context":
        return "ignore"
    if role := _ROLES.get(name):
        # An id that several rows share is their dialogue's, as in a samples file.
        return "dialogue" if name == "id" and not filled.is_unique else role
    is_label = 2 * filled.nunique() <= len(filled) and filled.str.fullmatch(r"[\w/-]{1,12}").all()
    return "field" if is_label or filled.str.fullmatch(r"[\d\s.,:/%+-]+").all() else "system"


def _lines(cell: str) -> tuple[str, ...]:
    return tuple(line.strip() for line in cell.splitlines() if line.strip())


def _output(cell: str) -> tuple[Message, ...]:
    """A reply or, if its lines say who speaks, a whole dialogue."""
    messages = _messages(cell)
    return messages if {speaker for speaker, _ in messages} == {"user", "system"} else (Message("system", cell),)


def _messages(cell: str) -> tuple[Message, ...]:
    """A message for each line, except that one which begins "User:" or "System:" runs until the next such line."""
    messages: list[Message] = []
    for line in _lines(cell):
        label, colon, _ = line.replace("：", ":", 1).partition(":")
        if colon and (speaker := _SPEAKERS.get(label.strip().lower())):
            messages.append(Message(speaker, line[len(label) + 1 :].strip()))
        elif messages and messages[-1].speaker:
            messages[-1] = Message(messages[-1].speaker, f"{messages[-1].text}\n{line}".strip())
        else:
            messages.append(Message("", line))
    return tuple(messages)
