"""Making a model ready to run: fetched from Hugging Face or read from a folder, once."""

import json
from pathlib import Path

from filelock import FileLock
from huggingface_hub import hf_hub_download
from huggingface_hub.errors import EntryNotFoundError, RevisionNotFoundError
from tokenizers import Tokenizer, Truncation

from quoth.errors import QuothError, Unavailable
from quoth.recall.models import files
from quoth.recall.models.bert import convert, is_bert
from quoth.system.home import write_private
from quoth.system.settings import Config

_MAX_TOKENS = 320
_POOLING = "1_Pooling/config.json"
_POOLING_MODES = {"pooling_mode_cls_token": "first", "pooling_mode_lasttoken": "last"}
# The makers' own int8 export, where the weights would be a long download. It runs on any processor.
_EXPORTS = {files.MULTILINGUAL: "onnx/model_quint8_avx2.onnx"}


def prepare(config: Config, model: str) -> None:
    """Returns once the model is ready, whichever process does the work. Raises Unavailable."""
    target = Path(files.prepared_folder(config, model))
    own = files.own_folder(config, model)
    try:
        target.mkdir(parents=True, exist_ok=True)
        with FileLock(target / "lock"):
            if not files.manifest(str(target)):
                _prepare(_Folder(Path(own)) if own else _Hub(model), target)
    except QuothError:
        raise
    except Exception as error:  # the hub, the disk and three file formats each have their own
        said = (str(error).strip() or type(error).__name__).splitlines()[0][:200].rstrip(".")
        raise Unavailable(
            f"The model {model} could not be {f'read from {own}' if own else 'downloaded'}"
            f" ({said}). Search uses keywords until `quoth index` succeeds;"
            " `quoth profile use off` keeps it that way."
        ) from error


class _Folder:
    export: str | None = None  # a file to take in place of the weights, if it is there

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def find(self, name: str) -> Path | None:
        return self.folder / name if (self.folder / name).is_file() else None

    def need(self, *names: str) -> Path:
        for name in names:
            if found := self.find(name):
                return found
        raise FileNotFoundError(f"it has no {' or '.join(names)}")


class _Hub(_Folder):
    def __init__(self, model: str) -> None:
        self.model, self.export = model, _EXPORTS.get(model)
        self.revision = files.REVISIONS.get(model)
        try:
            self._fetch("config.json")  # fails with the true cause if the hub is out of reach
        except RevisionNotFoundError:  # a mirror may hold the main branch only
            pinned, self.revision = self.revision, None
            if self._fetch("config.json").parent.name != pinned:  # the folder is its commit
                raise FileNotFoundError(
                    f"the hub lacks its revision {pinned}, and its main branch is another one; "
                    "to use that, download it to the folder that `recall.models` names"
                ) from None

    def find(self, name: str) -> Path | None:
        try:
            return self._fetch(name)
        except EntryNotFoundError as error:  # also raised when the hub did not answer
            answers = (getattr(one, "response", None) for one in (error, error.__cause__))
            if any(answer is not None and answer.status_code == 404 for answer in answers):
                return None
            raise

    def _fetch(self, name: str) -> Path:
        # A saved token names the user. Only a model of their own choice might need it.
        token = False if self.model in files.REVISIONS else None
        return Path(hf_hub_download(self.model, name, revision=self.revision, token=token))


def _prepare(source: _Folder, target: Path) -> None:
    config = json.loads(source.need("config.json").read_bytes())
    tokenizer = Tokenizer.from_file(source.need(files.TOKENIZER))
    tokenizer.padding, tokenizer.truncation = None, Truncation(_MAX_TOKENS)
    tokenizer.save(target / files.TOKENIZER, pretty=False)
    # Only BERT weights are converted. Any other model must come as an ONNX export.
    export = source.export and source.find(source.export)
    graph = export or source.need(*files.WEIGHTS[0 if is_bert(config) else 1 :])
    if graph.suffix != ".onnx":
        convert(graph, config, target / "model.onnx")
        graph = Path("model.onnx")
    classifies = "Classification" in str(config.get("architectures"))
    described = None if classifies else source.find(_POOLING)
    modes = json.loads(described.read_bytes()) if described else {}
    pooling = next((name for mode, name in _POOLING_MODES.items() if modes.get(mode)), "mean")
    manifest = {"graph": str(graph), "pooling": pooling}
    write_private(str(target / files.MANIFEST), json.dumps(manifest))
