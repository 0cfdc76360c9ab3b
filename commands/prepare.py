"""`segue prepare`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from models.corpora.personas import Retrieval, with_personas
from models.errors import InputError

if TYPE_CHECKING:
    from models.scenario import Sample

app = typer.Typer()
corpora = typer.Typer(help="Fetch or read a corpus, and write turn-level samples.", no_args_is_help=True)
app.add_typer(corpora, name="prepare")

Force = Annotated[bool, typer.Option("--force", help="Replace samples that are already in the folder.")]
Out = Annotated[Path, typer.Option(help="The folder for sample_train.jsonl, sample_dev.jsonl and sample_test.jsonl.")]
Source = Annotated[Path | None, typer.Argument(help="A folder or a tar archive. Left out, the release is downloaded.")]
Seed = Annotated[int, typer.Option(help="Decides which dialogues are held out when there is no train file.")]


@corpora.command()
def durecdial(
    out: Annotated[Path, typer.Option(help="The folder for the four sample_*.jsonl files.")],
    sources: Annotated[
        list[Path] | None, typer.Argument(help="Folders, zip archives or files. Left out, the release is downloaded.")
    ] = None,
    version: Annotated[int, typer.Option(min=1, max=2, help="1 is Chinese; 2 has both languages.")] = 2,
    language: Annotated[Literal["en", "zh"], typer.Option(help="Which of version 2's files to take.")] = "en",
    url: Annotated[str | None, typer.Option(help="Download the zip archive from here instead.")] = None,
    seed: Annotated[int, typer.Option(help="Decides the split and the added knowledge.")] = 0,
    force: Force = False,
) -> None:
    """Turn DuRecDial into training, dev, seen-target and unseen-target samples."""
    from models.corpora.prepare import prepare
    from models.corpora.sources import OFFICIAL_URLS, download, read_parts

    if sources and url:
        raise InputError("Give either local files or --url, not both.")
    _check_free(out, force)
    with TemporaryDirectory() as scratch:
        if not sources:
            url, sources = url or OFFICIAL_URLS[version], [Path(scratch) / "download.zip"]
            typer.echo(f"Downloading {url}", err=True)
            download(url, sources[0])
        prepared = prepare(read_parts(sources, version, language), seed)
    _write(prepared.samples, out)
    for reason, dialogues in prepared.dropped.items():
        typer.echo(f"Dropped {dialogues} that {reason}.")


@corpora.command()
def bst(
    out: Out,
    source: Source = None,
    skills: Annotated[
        Path | None, typer.Option(help="A folder of the three source corpora, for a copy without suggestions.")
    ] = None,
    seed: Seed = 0,
    force: Force = False,
) -> None:
    """Turn Blended Skill Talk into samples for the first stage of MST."""
    from models.corpora.bst import read_bst
    from models.corpora.chats import named_splits
    from models.corpora.releases import RELEASES, unpacked
    from models.corpora.skills import read_skills

    _check_free(out, force)
    taught = read_skills(skills, seed) if skills else []
    with unpacked(RELEASES["bst"], source) as folder:
        splits = named_splits(read_bst(folder), seed)
    if taught:
        splits["train"] = splits.get("train", []) + taught
    _write(splits, out)


@corpora.command()
def msc(
    out: Out,
    source: Source = None,
    retrieval: Annotated[Retrieval, typer.Option(help="How each turn's persona is found.")] = "default",
    wordnet: Annotated[Path | None, typer.Option(help="WordNet's folder, for the expanded keywords.")] = None,
    seed: Seed = 0,
    force: Force = False,
) -> None:
    """Turn the later sessions of Multi-Session Chat into samples for the second stage of MST."""
    from models.corpora.chats import named_splits
    from models.corpora.releases import RELEASES, unpacked
    from models.corpora.sessions import read_sessions

    if wordnet and retrieval != "expanded":
        raise InputError("--wordnet is for --retrieval expanded.")
    _check_free(out, force)
    with unpacked(RELEASES["msc"], source) as folder:
        splits = named_splits(read_sessions(folder), seed)
    _write({name: with_personas(samples, retrieval, wordnet) for name, samples in splits.items()}, out)


def _check_free(out: Path, force: bool) -> None:
    if not force and any(out.glob("sample_*.jsonl")):
        raise InputError(f"{out} already has samples. Choose another folder, or add --force to replace them.")


def _write(splits: Mapping[str, Sequence["Sample"]], out: Path) -> None:
    from models.files import replacing

    for name, samples in splits.items():
        path = out / f"sample_{name}.jsonl"
        with replacing(path) as partial, partial.open("w", encoding="utf-8") as file:
            file.writelines(sample.model_dump_json(exclude_none=True) + "\n" for sample in samples)
        typer.echo(f"{path}: {len({sample.id for sample in samples})} dialogues, {len(samples)} turns")
