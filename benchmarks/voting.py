"""Time from pressing Enter to the next pair on the screen, in Chromium, with few and with many judgments stored.

python -m benchmarks.voting
"""

import random
import shutil
import statistics
import time
from collections.abc import Sequence
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import typer
from playwright.sync_api import Page, sync_playwright

from annotation.ledger import Ledger
from annotation.mirror import csv_path
from annotation.rating import Rating
from annotation.records import Choice
from annotation.studies import Studies
from benchmarks.server import serving
from benchmarks.simulated import CRITERIA, launch, numbered_study

STUDY = "timed"
ITEMS = 10_000
RATERS = 50
CHOICES: tuple[Choice, ...] = ("left", "tie", "right")
# From the key press to the frame after the next pair is in the page.
TIMED_VOTE = """() => new Promise((resolve) => {
  const screen = document.querySelector(".st-rate"), start = performance.now();
  const observer = new MutationObserver(() => {
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
  });
  observer.observe(screen, { attributeFilter: ["data-token"] });
  screen.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true }));
})"""


def cast_votes(ledger: Ledger, secrets: Sequence[str], votes: int) -> None:
    """At random, by raters who take turns."""
    rng = random.Random(0)
    for secret in islice(cycle(secrets), votes):
        rating = Rating(ledger, secret, rng)
        rating.answer(rating.page()["pair"]["token"], {c.name: rng.choice(CHOICES) for c in CRITERIA}, seconds=9)


def prepare(data_dir: Path, judgments: int) -> str:
    """A study with that many judgments, and the secret of a rater who has not begun."""
    studies = Studies(data_dir)
    fresh, *others = launch(studies, numbered_study(STUDY, ITEMS), raters=RATERS + 1)
    with studies.writing(STUDY) as ledger:
        cast_votes(ledger, others, judgments // len(CRITERIA))
    return fresh


def timed_vote(page: Page, csv: Path) -> tuple[float, float]:
    """Milliseconds until the next pair is shown, and until the CSV has the vote."""
    page.keyboard.type("1231")
    size, start = csv.stat().st_size, time.perf_counter()
    shown = page.evaluate(TIMED_VOTE)
    while csv.stat().st_size == size:
        time.sleep(0.005)
    return shown, (time.perf_counter() - start) * 1000


def main(votes: int = 40, stored: int = 100_000) -> None:
    rng = random.Random(0)
    print("judgments stored | vote to next pair: median, 95th percentile | vote to CSV: slowest")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for judgments in (0, stored):
            with TemporaryDirectory() as folder:
                secret, csv = prepare(Path(folder), judgments), csv_path(Path(folder), STUDY)
                with serving(Path(folder), "--study", STUDY) as server, browser.new_page() as page:
                    page.goto(f"{server.url}?study={STUDY}#rater={secret}")
                    page.wait_for_selector(".st-ballot", timeout=120_000)
                    while not csv.exists():
                        time.sleep(0.1)
                    times = []
                    for _ in range(votes):
                        time.sleep(rng.uniform(0, 0.5))  # So that votes do not fall in step with the CSV's writer.
                        times.append(timed_vote(page, csv))
            shown, written = zip(*times, strict=True)
            slow = statistics.quantiles(shown, n=20, method="inclusive")[-1]
            print(f"{judgments:16,} | {statistics.median(shown):5.0f} ms, {slow:5.0f} ms | {max(written):5.0f} ms")


if __name__ == "__main__":
    typer.run(main)
