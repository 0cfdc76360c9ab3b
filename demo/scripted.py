"""A part of the page that its own script draws, with calls to the server and cues from it."""

import json
import uuid
from collections.abc import Callable, Sequence
from typing import Any

import gradio as gr
from pydantic import BaseModel, ValidationError, validate_call

from demo.markup import static
from models.errors import SegueError

_SHARED = ("dom.js", "download.js", "scripted.js")


class _Call(BaseModel):
    action: str
    arguments: dict[str, Any]


def scripted(elem_id: str, scripts: Sequence[str], actions: Sequence[Callable[..., Any]], **settings: Any) -> gr.HTML:
    """The scripts read `SETTINGS`, call the actions by name, and are given each `cue` that a handler outputs here."""
    by_name = {action.__name__: validate_call(action) for action in actions}

    # A server function bypasses the queue, and Gradio keeps no copy of its arguments or its result.
    def call(request: Any) -> dict[str, Any]:
        try:
            asked = _Call.model_validate(request)
            if asked.action in by_name:
                return {"result": by_name[asked.action](**asked.arguments)}
        except SegueError as error:
            return {"error": str(error)}
        except ValidationError:  # Its message would quote what the visitor sent.
            pass
        return {"error": "The server does not understand this page. Reload it."}

    return gr.HTML(
        elem_id=elem_id,
        elem_classes="sg",
        html_template="",
        apply_default_css=False,
        js_on_load=f"const SETTINGS = {json.dumps(settings)};\n{static(*_SHARED, *scripts)}",
        server_functions=[call],
    )


def cue(**details: Any) -> str:
    # The script is woken only by a value that differs from the last.
    return json.dumps(details | {"id": uuid.uuid4().hex})
