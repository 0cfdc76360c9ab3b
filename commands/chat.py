"""`segue chat`."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from commands.shared import OneSystem
from models.errors import InputError
from models.files import read_json
from models.memory.file import read_memories, save_memories
from models.memory.records import NO_MEMORIES, Memories
from models.memory.turn import learn, recall
from models.registry import DEFAULT_SYSTEM, load_system
from models.scenario import Scenario
from models.system import Request, Turn

app = typer.Typer()


@app.command()
def chat(
    scenario: Annotated[Path, typer.Argument(help="A JSON file with user_profile, knowledge and target.")],
    system: OneSystem = DEFAULT_SYSTEM,
    memory: Annotated[Path | None, typer.Option(help="A file in which to remember what you say of yourself.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print response, action and topic as JSON.")] = False,
) -> None:
    """Chat in the terminal: one line out for each line in. An empty first line lets the system open."""
    setting = read_json(scenario, Scenario)
    if memory:
        read_memories(memory)  # so that not even a lock is left beside a file that is refused
        save_memories(memory, ())  # a place that cannot be written is found before anything is said
    speaker = load_system(system)
    interactive = sys.stdin.isatty()
    if interactive:
        typer.echo(f"Target: {setting.target.action}, {setting.target.topic}. Ctrl-D ends the chat.", err=True)
    history: tuple[str, ...] = ()
    for message in _messages(interactive):
        said = (*history, message) if message or history else ()
        try:
            memories = read_memories(memory) if memory else NO_MEMORIES  # afresh, as another chat may share the file
            recalled = [one.text for one in recall(memories, message)]
            [turn] = speaker.respond([Request(setting.remembering(recalled), said)])
        except InputError as error:
            # The message is dropped and the chat goes on; a program on the other end still gets its line.
            typer.echo(json.dumps({"error": str(error)}, ensure_ascii=False) if as_json else f"Error: {error}")
            continue
        typer.echo(_as_json(turn) if as_json else f"{'segue> ' if interactive else ''}{turn.response}")
        if memory:
            notes = [f"recalled: {text}" for text in recalled] + _store(memory, memories, message, history)
            for note in notes if interactive else ():  # piped, the error stream is likely to be a log
                typer.echo(f"  ({note})", err=True)
        history = (*said, turn.response)


def _store(path: Path, memories: Memories, message: str, history: tuple[str, ...]) -> list[str]:
    """Learn from a message that has had its reply. Gives a note of each change."""
    changes = learn(memories, message, history[-1] if history else "")
    try:
        if changes.records:
            save_memories(path, changes.records)
    except InputError as error:
        typer.echo(f"Error: that message was not remembered. {error}", err=True)
        return []
    stored = [f"stored: {memory.text}" for memory in changes.added]
    return stored + [f"stored: {new.text} replaces: {old.text}" for old, new in changes.replaced]


def _messages(interactive: bool) -> Iterator[str]:
    while True:
        try:
            yield input("you> " if interactive else "").strip()
        except EOFError:
            return


def _as_json(turn: Turn) -> str:
    action, topic = turn.step or (None, None)
    return json.dumps({"response": turn.response, "action": action, "topic": topic}, ensure_ascii=False)
