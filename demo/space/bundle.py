"""The public files of a Space, gathered from the installed package, be it a checkout or a wheel."""

import shutil
from importlib import metadata
from pathlib import Path
from typing import Any

from huggingface_hub import SpaceCardData

from models.errors import InputError

DISTRIBUTION = "segue-dialogue"
PACKAGES = ("annotation", "demo", "models")
ROOT = Path(__file__).parents[2]
# Named one by one, so that no study, key or outputs file is published for having been left in a checkout.
_PATTERNS = (
    "app.py",
    *(f"{package}/**/*.py" for package in PACKAGES),
    *(f"demo/static/**/*.{suffix}" for suffix in ("css", "js", "svg")),
    "demo/templates/*.html",
    "demo/examples/[0-9][0-9]-*.json",
    "models/checkpoints/**/config.json",
    "models/checkpoints/**/*.md",
    "models/checkpoints/**/model.safetensors",
    "models/checkpoints/**/phrases.safetensors",
    "models/host/written/*.json*",
)
# Fetched when the Space is built, not at each start. Without these lists, it would be in every framework's format.
_MODEL_FILES = "config.json,model.safetensors,special_tokens_map.json,tokenizer.json,tokenizer_config.json"
_PRELOAD = (
    f"google/flan-t5-small {_MODEL_FILES},generation_config.json,spiece.model",
    f"sentence-transformers/all-MiniLM-L6-v2 {_MODEL_FILES},vocab.txt",
    f"cross-encoder/qnli-electra-base {_MODEL_FILES},vocab.txt",
    f"cross-encoder/ms-marco-MiniLM-L6-v2 {_MODEL_FILES},vocab.txt",
)


def front_matter(sign_in: bool = False) -> dict[str, Any]:
    return {
        "title": "Segue",
        "emoji": "🧭",
        "colorFrom": "indigo",
        "colorTo": "gray",
        "sdk": "gradio",
        "sdk_version": metadata.version("gradio"),
        "python_version": "3.12",
        "app_file": "app.py",
        "short_description": "Try, compare and explain proactive dialogue systems",
        "preload_from_hub": list(_PRELOAD),
    } | ({"hf_oauth": True} if sign_in else {})


def write_bundle(folder: Path, sign_in: bool = False) -> None:
    package = metadata.distribution(DISTRIBUTION)
    [licence] = (file for file in package.files or () if file.name == "LICENSE")
    sources = {path for pattern in _PATTERNS for path in ROOT.glob(pattern)}
    written = {
        "README.md": _readme(package, sign_in),
        "LICENSE": licence.read_text(encoding="utf-8"),
        "requirements.txt": _requirements(package),
    }
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if any(folder.iterdir()):
            raise InputError(f"{folder} is not empty. Choose a new folder.")
        for source in sources:
            target = folder / source.relative_to(ROOT)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, target)
        for name, text in written.items():
            (folder / name).write_text(text, encoding="utf-8")
    except OSError as error:
        raise InputError(f"Cannot write {folder}: {error.strerror}.") from None


def _requirements(package: metadata.Distribution) -> str:
    # In a checkout the list may have changed since it was installed; a wheel has it only as metadata.
    if (ROOT / "constraints.txt").is_file():
        return (ROOT / "requirements.txt").read_text(encoding="utf-8")
    return "".join(f"{line}\n" for line in package.requires or () if "extra ==" not in line)


def _readme(package: metadata.Distribution, sign_in: bool) -> str:
    return (
        f"---\n{SpaceCardData(**front_matter(sign_in)).to_yaml()}\n---\n\n"
        f"# Segue {package.version}\n\n{package.metadata['Summary']}\n\n"
        "The code is under Apache-2.0, and the weights in `models/checkpoints` under CC BY-NC-SA 4.0.\n"
    )
