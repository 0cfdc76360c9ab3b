"""The Case study tab's controls and events."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import gradio as gr

from demo.case_study.case import Case
from demo.case_study.dialogues import Recording, Source, read_dialogues
from demo.case_study.standalone import standalone_page
from demo.case_study.study import Study
from demo.case_study.what_if import WhatIf, suggested_steps
from demo.chat import ChatTab
from demo.failures import plain_errors
from demo.markup import markup
from demo.scenarios import Example
from demo.systems import Author, Systems
from demo.widgets import (
    QUIET,
    Values,
    on_click_download,
    read_upload,
    streamed,
    system_choices,
    system_picker,
    threshold_slider,
    view,
)
from models.errors import InputError, SegueError

TAB_ID = "case-study"
CHAT, UPLOAD, NOBODY = "chat", "upload-", "none"
BASELINE = "t5"
STUDIES_AT_ONCE = 8
REST_SECONDS = 0.25
REDRAW_SECONDS = 0.3  # between redrawings of the whole dialogue, which grow with its length


@dataclass
class Desk:
    """One visitor's own dialogues, and the study that they have open."""

    dialogues: dict[str, Recording] = field(default_factory=dict)
    study: Study | None = None
    threshold: float | None = None  # where the slider was last seen


class CaseStudyTab:
    def __init__(self, systems: Systems, examples: dict[str, Example]) -> None:
        self._systems = systems
        self._examples = examples

    def render(self) -> None:
        self._desk = gr.State(Desk())
        with gr.Row(elem_classes="sg-controls"):
            self._dialogue = gr.Dropdown(
                self._choices(Desk()), label="Dialogue", filterable=False, scale=3, min_width=220
            )
            self._system = system_picker(self._systems)
            rivals = [*system_choices(self._systems), ("no other system", NOBODY)]
            self._rival = gr.Dropdown(
                rivals, value=BASELINE, label="Compare with", filterable=False, scale=2, min_width=150
            )
            self._threshold = threshold_slider(self._system, self._rival)
            with gr.Column(scale=0, min_width=190, elem_classes="sg-aside"):
                self._upload = gr.UploadButton("Upload a dialogue", file_types=[".json", ".jsonl"], size="md")
                self._swap = gr.Button("Swap the speakers", size="md", visible=False)
                self._download = gr.Button("Download as a page", size="md")
        with gr.Column(elem_id="study"):
            self._notice, self._turns, self._turn = view("notice"), view("turns"), view("turn")
            self._form, self._outcome = view("what-if", script="what_if.js"), view("outcome")
            self._overview = view("overview")

    def listen(self, tabs: gr.Tabs, tab: gr.Tab, chat: ChatTab) -> None:
        self._tabs, self._chat = tabs, chat
        inputs: set[Any] = {self._desk, self._dialogue, self._system, self._rival, self._threshold}
        views = (self._notice, self._turns, self._turn, self._form, self._outcome, self._overview)
        outputs = [tabs, self._dialogue, self._system, self._threshold, self._swap, *views]
        # A new choice must not wait for the last one's map: `_open` stops filling in a study that has been left.
        options: dict[str, Any] = {
            "trigger_mode": "multiple", "concurrency_id": TAB_ID, "concurrency_limit": STUDIES_AT_ONCE, **QUIET
        }  # fmt: skip
        choices = [tab.select, self._dialogue.input, self._system.input, self._rival.input]
        gr.on(choices, self._follow_controls, inputs, outputs, **options)
        self._threshold.change(self._follow_threshold, inputs, outputs, **options)
        gr.on([self._turns.click, self._overview.click], self._go_to_turn, inputs, outputs, **options)
        chat.explain.click(self._explain_last_reply, inputs | {chat.seat}, outputs, **options)
        chat.transcript.click(self._explain_reply, inputs | {chat.seat}, outputs, **options)
        self._upload.upload(self._receive, inputs | {self._upload}, outputs, **options)
        self._swap.click(self._swap_speakers, inputs, outputs, **options)
        options["trigger_mode"] = "always_last"
        self._form.submit(self._try_out, self._desk, self._outcome, **options)
        on_click_download(self._download, _page_of, self._desk, "segue-case-study.html")

    @streamed
    def _follow_controls(self, values: Values) -> Iterator[Values]:
        shown, wanted = values[self._desk].study, self._study(values)
        if not shown or (shown.case, shown.author, shown.rival) != (wanted.case, wanted.author, wanted.rival):
            yield from self._open(values, wanted)

    @streamed
    def _follow_threshold(self, values: Values) -> Iterator[Values]:
        """Waits for the slider to rest. Its own release event would miss the keyboard."""
        desk = values[self._desk]
        desk.threshold, shown = values[self._threshold], desk.study
        time.sleep(REST_SECONDS)
        if desk.threshold == values[self._threshold] and desk.study is shown:
            yield from self._follow_controls(values)

    @streamed
    def _go_to_turn(self, values: Values, event: gr.EventData) -> Iterator[Values]:
        yield from self._open(values, self._study(values, int(event.turn)))

    @streamed
    def _explain_last_reply(self, values: Values) -> Iterator[Values]:
        yield from self._adopt_chat(values, -1)

    @streamed
    def _explain_reply(self, values: Values, event: gr.EventData) -> Iterator[Values]:
        yield from self._adopt_chat(values, int(event.turn))

    def _adopt_chat(self, values: Values, index: int) -> Iterator[Values]:
        desk, conversation = values[self._desk], values[self._chat.seat].spoken()
        index %= len(conversation.replies)
        author = conversation.replies[index].author
        desk.dialogues[CHAT] = Recording.of_chat(conversation)
        threshold = values[self._threshold] if author.threshold is None else author.threshold
        settings = {self._system: author.system, self._threshold: threshold}
        values = values | settings | {self._dialogue: CHAT}
        controls = settings | self._offer(desk, CHAT) | {self._tabs: gr.Tabs(selected=TAB_ID)}
        yield from self._open(values, self._study(values, index), controls)

    @streamed
    def _receive(self, values: Values) -> Iterator[Values]:
        desk = values[self._desk]
        try:
            recordings = read_upload(values[self._upload], read_dialogues)
        except InputError as error:
            yield {self._notice: markup("notice", problem=str(error))}
            return
        chat = {name: recording for name, recording in desk.dialogues.items() if name == CHAT}
        desk.dialogues = chat | {f"{UPLOAD}{number}": recording for number, recording in enumerate(recordings)}
        values = values | {self._dialogue: f"{UPLOAD}0"}
        yield from self._open(values, self._study(values), self._offer(desk, f"{UPLOAD}0"))

    @streamed
    def _swap_speakers(self, values: Values) -> Iterator[Values]:
        dialogues, name = values[self._desk].dialogues, values[self._dialogue]
        dialogues[name] = dialogues[name].swapped()
        yield from self._open(values, self._study(values))

    @streamed
    def _try_out(self, desk: Desk, event: gr.EventData) -> Iterator[Any]:
        study = _open_study(desk)
        yield markup("outcome", study=study, writing=True, problem="")
        try:
            with plain_errors("The what-if"):
                study.try_out(WhatIf.model_validate(event.form))
        except SegueError as error:
            study.outcome, problem = None, str(error)
        else:
            problem = ""
        if desk.study is study:
            yield markup("outcome", study=study, writing=False, problem=problem)

    def _open(self, values: Values, study: Study, controls: Values | None = None) -> Iterator[Values]:
        desk = values[self._desk]
        desk.study = study
        yield (controls or {}) | {
            self._notice: "",
            self._turns: markup("turns", study=study),
            self._outcome: "",
            self._swap: gr.update(visible=values[self._dialogue].startswith(UPLOAD)),
        }
        drawn, drawn_at = None, 0.0
        for _ in study.fill():
            if desk.study is not study:
                return
            if study.finished or study.chosen is not drawn or time.monotonic() - drawn_at > REDRAW_SECONDS:
                yield self._draw(study)
                drawn, drawn_at = study.chosen, time.monotonic()

    def _draw(self, study: Study) -> Values:
        turn = study.chosen.reading.turn if study.chosen else None
        return {
            self._turns: markup("turns", study=study),
            self._turn: markup("turn", study=study),
            self._form: markup("what_if", study=study, suggestions=suggested_steps(turn)) if turn else "",
            self._overview: markup("overview", study=study, live=True),
        }

    def _study(self, values: Values, index: int | None = None) -> Study:
        """What the controls ask for. It stays on the same turn, and keeps its work, while the dialogue is the same."""
        desk, name, threshold = values[self._desk], values[self._dialogue], values[self._threshold]
        source: Source = desk.dialogues.get(name) or self._examples[name]
        same = desk.study if desk.study and desk.study.case.source is source else None
        case = same.case if same else Case(source, self._systems)
        if index is None:
            index = same.index if same else 0
        author = Author.chosen(values[self._system], threshold)
        rival = (
            None if values[self._rival] in (NOBODY, author.system) else Author.chosen(values[self._rival], threshold)
        )
        return Study(case, author, rival, max(0, min(index, len(case) - 1)))

    def _offer(self, desk: Desk, name: str) -> Values:
        return {self._dialogue: gr.update(choices=self._choices(desk), value=name)}

    def _choices(self, desk: Desk) -> list[tuple[str, str]]:
        sources: dict[str, Source] = {**desk.dialogues, **self._examples}
        return [(source.title, name) for name, source in sources.items()]


def _open_study(desk: Desk) -> Study:
    if desk.study is None:
        raise gr.Error(
            "The server no longer has this case study. Choose a turn to open it again.", print_exception=False
        )
    return desk.study


def _page_of(desk: Desk) -> str:
    return standalone_page(_open_study(desk))
