"""What the user means by each message, and what their profile rejects."""

import re
from collections.abc import Sequence
from enum import StrEnum
from threading import Lock

import torch
from cachetools import LRUCache

from models.host.pairs import Deferred, Pair, PairModel
from models.scenario import Entry

_REPLY_WORDS = 10
_REMEMBERED = 50_000
_SURE = 0.97  # the listener's chance for a group of intents, below which the interpreter is asked too
_INTERPRETER_WEIGHT = 0.6
# A message with one of these is always read twice, and to miss a refusal in it costs more than to hear one wrongly.
_NEGATION, _MISSED_NO = re.compile(r"(?i)\b(?:no|not|never|dont)\b|n['’]t\b"), 5
_LEAVING = 0.7  # the least chance for a goodbye, since one said too soon ends the chat


class Intent(StrEnum):
    GREET = "greet"
    GO_ON = "go_on"
    REQUEST = "request"
    ASK = "ask"
    ACCEPT = "accept"
    REFUSE = "refuse"  # this item
    STOP = "stop"  # any item
    BAD_NEWS = "bad_news"
    SMALL_TALK = "small_talk"
    BYE = "bye"


# Intents that lead to much the same turn. Doubt within a group does not count against it.
_GROUPS = ({Intent.GREET, Intent.GO_ON, Intent.REQUEST, Intent.ACCEPT}, {Intent.REFUSE, Intent.STOP})
_ALIKE = torch.tensor([[a is b or any({a, b} <= group for group in _GROUPS) for a in Intent] for b in Intent]).float()
_BYE, _REFUSE = map(list(Intent).index, (Intent.BYE, Intent.REFUSE))


def heard(message: str, reply: str) -> Pair:
    """A message with the end of the reply before it, which tells a refusal from a "no" that answers a question."""
    return message, " ".join(reply.split()[-_REPLY_WORDS:])


def stated(key: str) -> Pair:
    """A profile key, read as something that the user said of its value."""
    return f"{key.replace('_', ' ')}: this", "profile"


class Listener:
    def __init__(self, model: PairModel, interpreter: Deferred) -> None:
        self.model, self.interpreter = model, interpreter
        self._known: LRUCache[Pair, Intent] = LRUCache(_REMEMBERED)
        self._lock = Lock()

    def intents(self, histories: Sequence[Sequence[str]]) -> list[list[Intent]]:
        """For each history, the intent of each of the user's messages, oldest first."""
        rows = [
            [heard(history[i], history[i - 1] if i else "") for i in range(1 - len(history) % 2, len(history), 2)]
            for history in histories
        ]
        found = self._classify([pair for row in rows for pair in row])
        return [[found[pair] for pair in row] for row in rows]

    def rejections(self, profile: Sequence[Entry]) -> list[Entry]:
        found = self._classify([stated(entry.parts[0]) for entry in profile])
        return [entry for entry in profile if found[stated(entry.parts[0])] in (Intent.REFUSE, Intent.STOP)]

    def _classify(self, pairs: list[Pair]) -> dict[Pair, Intent]:
        with self._lock:
            found = {pair: self._known[pair] for pair in pairs if pair in self._known}
        if new := [pair for pair in dict.fromkeys(pairs) if pair not in found]:
            fresh = dict(zip(new, self._read(new), strict=True))
            with self._lock:
                self._known.update(fresh)
            found |= fresh
        return found

    def _read(self, pairs: list[Pair]) -> list[Intent]:
        chances = self.model(pairs).softmax(1).cpu()
        negated = torch.tensor([bool(_NEGATION.search(message)) for message, _ in pairs])
        if unsure := (negated | ((chances @ _ALIKE).amax(1) < _SURE)).nonzero()[:, 0].tolist():
            second = self.interpreter([pairs[row] for row in unsure]).softmax(1).cpu()
            chances[unsure] = chances[unsure].lerp(second, _INTERPRETER_WEIGHT)
        chances[negated, _REFUSE] *= _MISSED_NO
        chances[chances[:, _BYE] < _LEAVING, _BYE] = 0
        group = _ALIKE[(chances @ _ALIKE).argmax(1)]
        return [list(Intent)[i] for i in (chances * group).argmax(1).tolist()]
