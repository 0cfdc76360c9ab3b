"""A dialogue under study: each turn is written and explained when it is first wanted, and then kept."""

from dataclasses import dataclass
from functools import cached_property

from demo.case_study.dialogues import Recording, Source
from demo.failures import plain_errors
from demo.scenarios import history_after
from demo.systems import Author, Reply, Systems
from models.errors import InputError
from models.scenario import Entry
from models.system import Explanation, Influence, Request, Turn


@dataclass(frozen=True)
class Reading:
    """A turn, with the explanation that its own author gave."""

    author: Author
    turn: Turn
    explanation: Explanation
    unexplained: str = ""  # why its author gives no weights

    @cached_property
    def influences(self) -> dict[Entry, Influence]:
        """The most attended first."""
        ranked = sorted(self.explanation.influences, key=lambda influence: -influence.attention)
        return {influence.entry: influence for influence in ranked}

    @cached_property
    def seen(self) -> list[Entry]:
        return list(self.turn.entries if self.unexplained else self.influences)

    @cached_property
    def unseen(self) -> list[Entry]:
        seen = set(self.seen)
        return [entry for entry in self.turn.request.scenario.entries if entry not in seen]

    @property
    def has_effects(self) -> bool:
        return all(influence.effect is not None for influence in self.explanation.influences)


class Case:
    """Belongs to one visitor."""

    def __init__(self, source: Source, systems: Systems) -> None:
        self.source = source
        self._systems = systems
        written = source.written if isinstance(source, Recording) else ()
        self._turns = {(author, turn.request.history): turn for author, turn in written}
        # Another system in the same place is given the same recalled memories.
        self._scenarios = {turn.request.history: turn.request.scenario for _, turn in written}
        self._readings: dict[tuple[Author, tuple[str, ...]], Reading] = {}

    def __len__(self) -> int:
        return len(self.source.prompts)

    def reading(self, author: Author, index: int, effects: bool) -> Reading:
        history = self._history(author, index)
        known = self._readings.get((author, history))
        if known is None or (effects and not known.has_effects):
            known = self._readings[author, history] = self._explain(author, self._turn(author, history), effects)
        return known

    def answer(self, rival: Author, turn: Turn) -> Reply:
        """What another system says in the same place."""
        return Reply(rival, self._turn(rival, turn.request.history))

    def variation(self, author: Author, request: Request) -> Reading:
        return self._explain(author, self._respond(author, request), effects=True)

    def recorded(self, index: int, turn: Turn) -> str | None:
        """The dialogue's own reply, unless `turn` is that very reply."""
        if not isinstance(self.source, Recording) or any(turn is reply.turn for reply in self.source.written):
            return None
        return self.source.reply(index)

    def _history(self, author: Author, index: int) -> tuple[str, ...]:
        if isinstance(self.source, Recording):
            return self.source.history(index)
        earlier: list[Turn] = []
        for prompt in self.source.prompts[:index]:
            earlier.append(self._turn(author, history_after(earlier, prompt)))
        return history_after(earlier, self.source.prompts[index])

    def _turn(self, author: Author, history: tuple[str, ...]) -> Turn:
        if (author, history) not in self._turns:
            request = Request(self._scenarios.get(history, self.source.scenario), history, threshold=author.threshold)
            self._turns[author, history] = self._respond(author, request)
        return self._turns[author, history]

    def _respond(self, author: Author, request: Request) -> Turn:
        with plain_errors(f"Writing with {author.system}"):
            return self._systems.get(author.system).respond([request])[0]

    def _explain(self, author: Author, turn: Turn, effects: bool) -> Reading:
        with plain_errors(f"Explaining with {author.system}"):
            system = self._systems.get(author.system)
            try:
                return Reading(author, turn, system.explain(turn, effects))
            except InputError as error:
                return Reading(author, turn, Explanation(tuple(turn.response.split()), (), 0.0), str(error))
