"""Where a model lies once it is ready to run. All of a user's stores share these folders."""

from __future__ import annotations

import json
import os

from quoth.ledger.records import derive_id
from quoth.system.home import cache_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from quoth.system.settings import Config

MANIFEST = "model.json"  # written last: {graph, pooling}
TOKENIZER = "tokenizer.json"
WEIGHTS = ("model.safetensors", "model.onnx", "onnx/model.onnx")
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
REVISIONS = {
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "intfloat/e5-small-v2": "ffb93f3bd4047442299a41ebb6fa998a38507c52",
    "cross-encoder/ms-marco-TinyBERT-L2-v2": "81d1926f67cb8eee2c2be17ca9f793c7c3bd20cc",
    MULTILINGUAL: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
}
_FORMAT = 2  # of a prepared folder


def own_folder(config: Config, model: str) -> str | None:
    """The user's folder for a model. None for one that comes from the hub."""
    if os.path.isabs(model):
        return model
    root = config["recall.models"]
    return os.path.join(os.path.expanduser(root), model) if root else None


def is_own(config: Config, model: str) -> bool:
    """Whether the user's folder holds this model."""
    return os.path.isdir(own_folder(config, model) or "")


def prepared_folder(config: Config, model: str) -> str:
    version: list[object] = [REVISIONS.get(model)]
    if own := own_folder(config, model):
        paths = filter(os.path.exists, (os.path.join(own, name) for name in WEIGHTS))
        version = [own, *((os.path.getmtime(path), os.path.getsize(path)) for path in paths)]
    name = f"{os.path.basename(model)}-{derive_id(_FORMAT, model, *version)}"
    return os.path.join(cache_folder(), "quoth", "models", name)


def manifest(folder: str) -> dict[str, str] | None:
    """What a prepared folder holds, or None if it is not ready."""
    try:
        with open(os.path.join(folder, MANIFEST), encoding="utf-8") as file:
            found: dict[str, str] = json.load(file)
    except (OSError, ValueError):
        return None
    found["graph"] = os.path.join(folder, found["graph"])
    return found if os.path.exists(found["graph"]) else None


def is_ready(config: Config, model: str) -> bool:
    return manifest(prepared_folder(config, model)) is not None
