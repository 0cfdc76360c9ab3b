"""A `segue serve` to measure, and the calls that its page makes, with no browser."""

import json
import re
import subprocess
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import httpx2
import psutil
from gradio_client.utils import apply_diff

SEGUE = (sys.executable, "-m", "cli")
PATIENCE_SECONDS = 120


class Server(NamedTuple):
    url: str
    process: psutil.Process

    def wait_until_idle(self) -> None:
        """Until its models have loaded and its starter study is written. On a busy machine this can end early."""
        while self.process.cpu_percent(2) > 10:
            pass


@contextmanager
def serving(data_dir: Path, *options: str) -> Iterator[Server]:
    """From the moment that the page is up. The server is then killed, with no chance to save anything."""
    command = [*SEGUE, "serve", "--data-dir", str(data_dir), *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            link = next(filter(None, (re.search(r"running at ([^#\s]+)", line) for line in server.stdout or ())), None)
            if not link:
                sys.exit("The server did not start.")
            yield Server(link[1], psutil.Process(server.pid))
        finally:
            server.kill()


class PageError(Exception):
    """A failure that the page would show."""


class Visitor:
    """One open page. Its components go by their element id, or else their label, or else their type."""

    def __init__(self, url: str) -> None:
        self._http = httpx2.Client(base_url=f"{url}gradio_api/", timeout=PATIENCE_SECONDS, trust_env=False)
        self._session = {"session_hash": uuid.uuid4().hex}
        config = self._http.get(f"{url}config").raise_for_status().json()
        self._events = config["dependencies"]
        self._props = {component["id"]: component["props"] for component in config["components"]}
        self._names = {
            component["id"]: component["props"].get("elem_id") or component["props"].get("label") or component["type"]
            for component in config["components"]
        }
        self._numbers = {name: number for number, name in self._names.items()}

    def call(self, component: str, action: str, **arguments: Any) -> Any:
        """What a component's own script asks of the server. This is how votes and memories travel."""
        data = {"action": action, "arguments": arguments}
        request = {"component_id": self._numbers[component], "fn_name": "call", "data": data, **self._session}
        reply = self._http.post("component_server/", json=request).raise_for_status().json()
        if "error" in reply:
            raise PageError(reply["error"])
        return reply["result"]

    def upload(self, path: Path) -> dict[str, Any]:
        """The value of an upload button that was given this file."""
        [stored] = self._http.post("upload", files={"files": (path.name, path.read_bytes())}).raise_for_status().json()
        return {"path": stored, "orig_name": path.name, "meta": {"_type": "gradio.FileData"}}

    def submit(self, values: dict[str, Any]) -> dict[str, str]:
        """Runs the handler that reads these components, to the end of its stream. Returns the last text of each view.

        Its other inputs keep the values that the page opens with.
        """
        event = next(e for e in self._events if set(values) <= {self._names[number] for number in e["inputs"]})
        data = [values.get(self._names[number], self._props[number].get("value")) for number in event["inputs"]]
        self._http.post("queue/join", json={"fn_index": event["id"], "data": data, **self._session}).raise_for_status()
        shown: dict[str, str] = {}
        for outputs in self._stream():
            named = zip(map(self._names.__getitem__, event["outputs"]), outputs, strict=True)
            shown |= {name: value for name, value in named if isinstance(value, str)}
        if problem := re.search(r'role="alert">([^<]+)', shown.get("transcript", "")):
            raise PageError(problem[1])
        return shown

    def _stream(self) -> Iterator[list[Any]]:
        """A handler's outputs each time that it yields. After the first, Gradio sends only what has changed."""
        outputs: list[Any] = []
        with self._http.stream("GET", "queue/data", params=self._session) as response:
            for line in filter(None, response.raise_for_status().iter_lines()):
                message = json.loads(line.removeprefix("data:"))
                if message.get("success") is False:
                    raise PageError(message.get("output", {}).get("error") or message.get("message") or message["msg"])
                if message["msg"] == "process_generating":
                    sent = message["output"]["data"]
                    outputs = list(map(apply_diff, outputs, sent)) if outputs else sent
                    yield outputs
