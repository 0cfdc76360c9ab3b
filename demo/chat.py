"""The Chat tab."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import gradio as gr

from demo.catalogue.picker import ScenarioPicker
from demo.conversation import Conversation, check_length
from demo.failures import plain_errors
from demo.markup import markup
from demo.memory.card import MemoryCard
from demo.scenarios import Example
from demo.systems import Author, Reply, Systems
from demo.widgets import QUIET, Values, on_click_download, streamed, system_picker, threshold_slider, view
from models.errors import InputError, SegueError
from models.system import Request, Turn

CHATS_AT_ONCE = 8
REDRAW_SECONDS = 0.05


@dataclass
class Seat:
    """All that the server keeps of one visitor's chat. Gradio makes a copy for each page that is opened."""

    conversation: Conversation | None = None
    awaited: Request | None = None  # the request whose reply is being written

    def spoken(self) -> Conversation:
        """For the buttons that act on what has been said, which a page can outlive a restart with."""
        if self.conversation is None or not self.conversation.replies:
            raise gr.Error("The server no longer has this conversation. Press Reset.", print_exception=False)
        return self.conversation


class ChatTab:
    def __init__(self, systems: Systems, examples: dict[str, Example]) -> None:
        self._systems = systems
        self._picker = ScenarioPicker(examples)
        self._first = Conversation(next(iter(examples.values())))

    def render(self) -> None:
        self.seat = gr.State(Seat())
        with gr.Row(elem_classes="sg-controls"):
            self._picker.render_menu()
            self._system = system_picker(self._systems)
            self._threshold = threshold_slider(self._system)
            with gr.Column(scale=0, min_width=190, elem_classes="sg-aside"):
                self._picker.render_buttons()
        with gr.Row():
            with gr.Column(scale=5, min_width=300, elem_id="chat"):
                self.transcript = view("transcript", self._transcript(self._first))
                self._render_composer(self._first)
            with gr.Column(scale=3, min_width=280, elem_id="panel"):
                self._course = view("course", markup("course", conversation=self._first))
                self._memory = MemoryCard()
                self._facts = view("facts", markup("facts", conversation=self._first))
                self._picker.render_editor()
        self._listen()

    def _render_composer(self, first: Conversation) -> None:
        self._suggestion = gr.Button(first.suggestion or "", size="md", elem_id="suggestion")
        self._message = gr.Textbox(
            label="Message", placeholder="Write a message", show_label=False, container=False, submit_btn="Send",
            max_lines=4, elem_id="message",
        )  # fmt: skip
        with gr.Row(elem_classes="sg-actions"):
            self._retry, self._undo, self._reset, self._download, self.explain = (
                gr.Button(label, size="sm", min_width=0, interactive=label == "Reset")
                for label in ("Retry", "Undo", "Reset", "Download transcript", "Open in case study")
            )
        self._opens = gr.Checkbox(label="System speaks first", container=False, elem_id="opens")

    def _listen(self) -> None:
        picker, memory = self._picker, self._memory
        inputs = {self.seat, self._system, self._threshold, self._opens, memory.token, *picker.inputs}
        outputs = [
            *(picker.menu, picker.editor, self._opens, self.transcript, self._course, self._facts, memory.card),
            *(self._suggestion, self._message, self._retry, self._undo, self._download, self.explain),
        ]
        options: dict[str, Any] = {"concurrency_id": "chat", "concurrency_limit": CHATS_AT_ONCE, **QUIET}
        memory.synced(self._message.submit)(self._send, inputs | {self._message}, outputs, **options)
        memory.synced(self._suggestion.click)(self._send_suggestion, inputs, outputs, **options)
        memory.synced(self._retry.click)(self._reply_again, inputs, outputs, **options)
        self._undo.click(self._take_back, inputs, outputs, **options)
        # These end the conversation, so they do not wait for a reply that is being written.
        options["trigger_mode"] = "multiple"
        picker.menu.input(self._choose, inputs, outputs, **options)
        picker.upload.upload(self._receive, inputs | {picker.upload}, outputs, **options)
        picker.editor.submit(self._receive_edit, inputs, outputs, **options)
        gr.on([self._reset.click, self._opens.input], self._restart, inputs, outputs, **options)
        on_click_download(self._download, lambda seat: seat.spoken().transcript(), self.seat, "segue-transcript.json")

    @streamed
    def _choose(self, values: Values) -> Iterator[Values]:
        shown = values[self.seat].conversation
        yield from self._change(values, *self._picker.chosen(values, shown and shown.example))

    @streamed
    def _receive(self, values: Values) -> Iterator[Values]:
        try:
            example, shown = self._picker.uploaded(values)
        except InputError as error:
            example, shown = None, {self.transcript: self._transcript(self._shown(values), problem=str(error))}
        else:
            shown[self.transcript] = self._transcript(self._shown(values))
        yield from self._change(values, example, shown)

    @streamed
    def _receive_edit(self, values: Values, event: gr.EventData) -> Iterator[Values]:
        yield from self._change(values, *self._picker.edited(values, event.text))

    def _change(self, values: Values, example: Example | None, shown: Values) -> Iterator[Values]:
        if shown:
            yield shown
        if example:
            yield from self._begin(values, example, example.system_opens)

    @streamed
    def _restart(self, values: Values) -> Iterator[Values]:
        yield from self._begin(values, self._picker.example(values), values[self._opens])

    def _begin(self, values: Values, example: Example, system_opens: bool) -> Iterator[Values]:
        yield self._settle(values[self.seat], Conversation(example)) | {self._opens: system_opens}
        if system_opens:
            yield from self._answer(values, None)

    @streamed
    def _send(self, values: Values) -> Iterator[Values]:
        # Half of an emoji, which a browser will send, could not be sent back to it.
        message = values[self._message].encode(errors="replace").decode().strip()
        if message and not values[self.seat].awaited:
            yield from self._answer(values, message, typed=True)

    @streamed
    def _send_suggestion(self, values: Values) -> Iterator[Values]:
        suggestion = self._current(values).suggestion
        if suggestion and not values[self.seat].awaited:
            yield from self._answer(values, suggestion)

    @streamed
    def _reply_again(self, values: Values) -> Iterator[Values]:
        conversation, author = values[self.seat].spoken(), self._author(values)
        yield from self._stream(values, conversation.undone(), author, conversation.retry(author))

    def _take_back(self, values: Values) -> Values:
        conversation = values[self.seat].spoken()
        shown = self._settle(values[self.seat], conversation.undone()) | self._memory.undone(conversation)
        return shown | {self._message: conversation.last_message or ""}

    def _answer(self, values: Values, message: str | None, typed: bool = False) -> Iterator[Values]:
        conversation, author = self._current(values), self._author(values)
        if typed:
            yield {self._message: ""}

        def ending(answered: Conversation | None) -> Values:
            if answered:
                return self._memory.answered(answered, typed)
            return {self._message: message} if message else {}

        yield from self._stream(values, conversation, author, conversation.request(author, message), ending)

    def _stream(
        self,
        values: Values,
        before: Conversation,
        author: Author,
        request: Request,
        ending: Callable[[Conversation | None], Values] = lambda _: {},
    ) -> Iterator[Values]:
        """The reply as it grows. It joins the conversation once it is whole; `ending` is given that, or None."""
        seat = values[self.seat]
        seat.awaited = request
        growing = before.followed_by(Reply(author, Turn(request, "")))
        locked: Values = {
            button: gr.update(interactive=False) for button in (self._suggestion, self._retry, self._undo)
        }
        yield {self.transcript: self._transcript(growing, writing=True), **locked}
        drawn_at = 0.0
        try:
            check_length(request)
            with plain_errors(f"Writing with {author.system}"):
                system = self._systems.get(author.system)
                informed, lapse = self._memory.recalling(values, request)
                for turn in system.stream(informed):
                    if seat.awaited is not request:
                        return
                    growing = before.followed_by(Reply(author, turn))
                    if time.monotonic() - drawn_at > REDRAW_SECONDS:
                        yield {self.transcript: self._transcript(growing, writing=True)}
                        drawn_at = time.monotonic()
        except SegueError as error:
            if seat.awaited is request:
                yield self._settle(seat, seat.conversation or before, str(error)) | ending(None)
        if seat.awaited is request:
            yield self._settle(seat, growing, lapse) | ending(growing)

    def _settle(self, seat: Seat, conversation: Conversation, problem: str = "") -> Values:
        """Makes this the visitor's conversation, which abandons any reply being written, and shows it."""
        seat.conversation, seat.awaited = conversation, None
        suggestion = conversation.suggestion
        return {
            self.transcript: self._transcript(conversation, problem=problem),
            self._course: markup("course", conversation=conversation),
            self._facts: markup("facts", conversation=conversation),
            self._suggestion: gr.update(value=suggestion or "", visible=bool(suggestion), interactive=True),
            self._undo: gr.update(interactive=conversation.last_message is not None),
        } | {
            button: gr.update(interactive=bool(conversation.replies))
            for button in (self._retry, self._download, self.explain)
        }

    def _transcript(self, conversation: Conversation, writing: bool = False, problem: str = "") -> str:
        statuses = self._systems.statuses
        return markup("transcript", conversation=conversation, writing=writing, problem=problem, statuses=statuses)

    def _current(self, values: Values) -> Conversation:
        return values[self.seat].conversation or Conversation(self._picker.example(values))

    def _shown(self, values: Values) -> Conversation:
        return values[self.seat].conversation or self._first

    def _author(self, values: Values) -> Author:
        return Author.chosen(values[self._system], values[self._threshold])
