"""The model-written training data in `written/`: dialogues, questions about items, memories, and single messages."""

from pathlib import Path
from typing import Literal, NamedTuple, TypeVar

from pydantic import BaseModel

from models.files import read_json, read_lines
from models.host.listener import Intent
from models.scenario import Scenario

_FOLDER = Path(__file__).parent / "written"

Record = TypeVar("Record", bound=BaseModel)


class Exchange(NamedTuple):
    message: str  # empty, like the intent, when the system opens
    intent: Intent | Literal[""]
    move: str  # a reaction of `Skill`, or Greet, Lead, Offer, Describe, Wrap up or Goodbye
    topic: str
    stated: tuple[str, ...]  # "subject|relation", "subject|relation|object" or "profile|key"
    reply: str


class Script(Scenario):
    dialogues: tuple[tuple[Exchange, ...], ...]


class Attribute(NamedTuple):
    relations: tuple[str, ...]  # names that a catalogue might give it
    value: str
    questions: tuple[str, ...]
    answer: str
    admission: str  # the reply if the catalogue lacks it


class Item(BaseModel):
    subject: str
    facts: tuple[Attribute, ...]
    unanswered: tuple[tuple[str, str], ...] = ()  # near misses: a question that no fact answers, and the reply


class Recollection(BaseModel):
    memory: str
    questions: tuple[str, ...]
    reply: str
    missing: str


class Message(BaseModel):
    intent: Intent
    text: str  # {item} stands for the item on offer
    reply: str = ""
    after: str = ""  # the end of the reply that it answers, where that matters


class ProfileKeys(BaseModel):
    rejecting: tuple[str, ...]
    other: tuple[str, ...]


def read_written(name: str, kind: type[Record]) -> list[Record]:
    return [record for file in sorted(_FOLDER.glob(f"{name}*.jsonl")) for record in read_lines(file, kind)]


def profile_keys() -> ProfileKeys:
    return read_json(_FOLDER / "profile-keys.json", ProfileKeys)
