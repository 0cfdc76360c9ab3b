"""`segue deploy`."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from commands.shared import DataDir, ExtraSystems, OnlyStudy, print_links
from demo.paths import default_data_dir
from models.errors import InputError
from models.registry import SYSTEMS

if TYPE_CHECKING:
    from huggingface_hub import SpaceHardware

app = typer.Typer()


@app.command()
def deploy(
    space: Annotated[str, typer.Argument(metavar="OWNER/SPACE", help="The Space to create or update.")],
    study: OnlyStudy = None,
    systems: ExtraSystems = None,
    sign_in: Annotated[
        bool, typer.Option("--sign-in", help="Raters on an open link sign in with Hugging Face.")
    ] = False,
    hardware: Annotated[
        str | None, typer.Option(metavar="NAME", help="Such as cpu-basic or t4-small. A new Space gets zero-a10g.")
    ] = None,
    dry_run: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write the public files there, and send nothing.")
    ] = None,
    data_dir: DataDir = None,
) -> None:
    """Publish Segue as a Hugging Face Space, with private storage for its studies and votes."""
    from annotation.key import owner_key, owner_link
    from annotation.raters import links
    from annotation.studies import Studies
    from demo.space.bundle import write_bundle
    from demo.space.publish import Deployment, publish

    if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", space, re.ASCII):
        raise InputError(f"{space!r} cannot name a Space. Write it as OWNER/SPACE, such as ann/segue.")
    data_dir = data_dir or default_data_dir()
    _check_portable(systems or ())
    records, ledger = [], None
    if study is not None:
        studies = Studies(data_dir)
        records = studies.records(study)
        with studies.reading(study) as ledger:
            _check_portable(ledger.study.systems if ledger.study.rules.live else ())
    deployment = Deployment(space, records, systems or (), sign_in, _hardware(hardware))
    if dry_run:
        write_bundle(dry_run, sign_in)
        typer.echo(f"Wrote the public files of {space} to {dry_run}. Nothing was sent.")
        return
    # A key of its own, so that the Space's owner link opens no server on this computer.
    key = owner_key(data_dir / "spaces" / space.lower())
    published = publish(deployment, key)
    typer.echo(f"{space} is building, which takes some minutes. It will serve {study or 'every tab'}.")
    typer.echo(f"Studies and votes are kept in the private bucket {published.bucket}.\n")
    typer.echo(f"For the owner only: {owner_link(published.address, key)}")
    print_links(links(ledger, published.address) if ledger else {"For raters": published.address})


def _check_portable(systems: Iterable[str]) -> None:
    for name in systems:
        if name not in SYSTEMS and Path(name.removeprefix("hf:")).is_dir():
            raise InputError(f"{name} is a folder on this computer. Upload it with `segue push`, and use its Hub id.")


def _hardware(name: str | None) -> "SpaceHardware | None":
    from huggingface_hub import SpaceHardware

    try:
        return SpaceHardware(name) if name else None
    except ValueError:
        kinds = ", ".join(kind.value for kind in SpaceHardware)
        raise InputError(f"There is no hardware {name!r}. Choose one of {kinds}.") from None
