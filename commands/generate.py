"""`segue generate`."""

from pathlib import Path
from typing import Annotated

import typer

from commands.shared import OneSystem
from models.errors import InputError
from models.registry import DEFAULT_SYSTEM

app = typer.Typer()


@app.command()
def generate(
    samples: Annotated[Path, typer.Argument(help="JSON Lines with user_profile, knowledge, target, conversation.")],
    out: Annotated[Path, typer.Option(help="Where to write one JSON line for each sample.")],
    system: OneSystem = DEFAULT_SYSTEM,
    delta: Annotated[float | None, typer.Option(min=0, max=1, help="δ, for CSM + IKB in soft mode.")] = None,
    hard: Annotated[bool, typer.Option("--hard", help="Run a CSM + IKB checkpoint folder in hard mode.")] = False,
    perplexity: Annotated[bool, typer.Option("--perplexity", help="Also score each sample's own response.")] = False,
    planner: Annotated[Path | None, typer.Option(help="Write only this planner checkpoint's steps.")] = None,
) -> None:
    """Answer every sample of a file."""
    from models.files import read_lines, replacing
    from models.scenario import Answered, Dialogue

    if planner and (system != DEFAULT_SYSTEM or delta is not None or hard or perplexity):
        raise InputError("--planner writes no replies, so it takes no --system, --delta, --hard or --perplexity.")
    dialogues = read_lines(samples, Answered if perplexity else Dialogue)
    if out.exists() and out.samefile(samples):
        raise InputError(f"--out would overwrite the samples in {samples}. Choose another file.")
    with replacing(out) as path:
        from models.batch import answer_all, plan_all

        outputs = plan_all(planner, dialogues) if planner else answer_all(system, dialogues, delta, hard)
        path.write_text("".join(f"{o.model_dump_json(exclude_none=True)}\n" for o in outputs), encoding="utf-8")
