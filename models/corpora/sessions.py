"""MSC's later sessions as samples, each with what its user revealed in the sessions before."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import get_args

from models.corpora.chats import ChatSample
from models.corpora.msc import Episode, Part
from models.errors import InputError
from models.files import read_lines

# A sentence that opens with "She" or "It" needs the one before it.
_NEXT_FACT = re.compile(r"(?<=[.!?])\s*(?=(?:I|My)\b)")


def read_sessions(root: Path) -> dict[str, list[ChatSample]]:
    """Both speakers' turns, for each part that is somewhere under `root`. All sessions of a pair share an id."""
    parts: dict[str, list[ChatSample]] = {}
    for part in get_args(Part):
        pairs: dict[tuple[str, ...], int] = {}
        for file in sorted(root.resolve().rglob(f"session_*/{part}.txt")):
            for episode in read_lines(file, Episode) if file.parents[1].name == "msc_dialogue" else ():
                first = (*episode.previous_dialogs, episode)[0]
                pair = pairs.setdefault(tuple(utterance.text for utterance in first.dialog), len(pairs))
                parts.setdefault(part, []).extend(_samples(episode, f"{part}_{pair}"))
    if not any(parts.values()):
        raise InputError(
            "No dialogue of MSC was found. They are in msc_dialogue/session_N/: train, valid and test.txt."
        )
    return parts


def _samples(episode: Episode, pair: str) -> Iterator[ChatSample]:
    messages = [utterance.text for utterance in episode.dialog]
    revealed = [_revealed(episode, speaker) for speaker in (0, 1)]
    for turn in range(len(messages)):
        yield ChatSample.at(turn, messages, pair, revealed=revealed[1 - turn % 2])


def _revealed(episode: Episode, speaker: int) -> list[str]:
    lines = (line for past in episode.previous_dialogs if past.personas[speaker:] for line in past.personas[speaker])
    facts = (fact.strip() for line in lines for fact in _NEXT_FACT.split(line))
    return list(dict.fromkeys(filter(None, facts)))
