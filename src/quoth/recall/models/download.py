"""Making a model ready to run: fetched from Hugging Face or read from a folder, once."""

import json
from pathlib import Path
from typing import Any, TypedDict

import numpy as np
import onnx
from filelock import FileLock
from huggingface_hub import hf_hub_download
from huggingface_hub.errors import EntryNotFoundError, RevisionNotFoundError
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open
from tokenizers import Tokenizer, Truncation

from quoth.errors import QuothError, Unavailable
from quoth.recall.models import files
from quoth.system.home import write_private
from quoth.system.settings import Config

_MAX_TOKENS = 320
_LARGE_TABLE = 4 << 20  # bytes
_POOLING = "1_Pooling/config.json"
_POOLING_MODES = {"pooling_mode_cls_token": "first", "pooling_mode_lasttoken": "last"}
# The makers' own int8 export, where the weights would be a long download. It runs on any processor.
_EXPORTS = {files.MULTILINGUAL: "onnx/model_quint8_avx2.onnx"}

RUNTIME = "com.microsoft"
# Seven bits, since processors without VNNI overflow on products of full bytes.
WEIGHT_RANGE = 63


class ModelConfig(TypedDict, total=False):
    """The part of a model's `config.json` that converting it needs."""

    model_type: str
    hidden_act: str
    num_hidden_layers: int
    num_attention_heads: int
    layer_norm_eps: float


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


# Turn a BERT model's safetensors weights into an int8 ONNX graph, with no PyTorch.
#
# The graph takes one text at a time. Activations are quantised per run, so in a batch a text's
# vector would depend on its neighbours; alone it does not, and nothing is padded.


def is_bert(config: ModelConfig) -> bool:
    return config.get("model_type") == "bert" and config.get("hidden_act") == "gelu"


def convert(weights: Path, config: ModelConfig, target: Path) -> None:
    """Write a model's graph, whose output is token vectors or a classifier's logits."""
    graph = _Graph(weights, config)
    output, layers = graph.embeddings(), config["num_hidden_layers"]
    classifies = "classifier.weight" in graph.names
    for layer in range(layers):
        # A classifier reads the first token only, so the last layer need compute no other.
        wanted = graph.first(output) if classifies and layer == layers - 1 else output
        output = graph.layer(wanted, output, f"encoder.layer.{layer}")
    if classifies:
        output = graph.classifier(output)
    # The table of words gets a file of its own, of which only the rows in use are ever in memory.
    (words := target.with_suffix(".words")).unlink(missing_ok=True)
    onnx.save_model(
        graph.model(output),
        target,
        save_as_external_data=True,
        location=words.name,
        size_threshold=_LARGE_TABLE,
    )


class _Graph:
    def __init__(self, weights: Path, config: ModelConfig) -> None:
        self.weights = weights
        with safe_open(weights, "numpy") as file:
            self.names = {name.removeprefix("bert."): name for name in file.keys()}  # noqa: SIM118
        self.config = config
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def constant(self, array: NDArray[Any]) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.ascontiguousarray(array), name))
        return name

    def weight(self, name: str) -> NDArray[np.float32]:
        with safe_open(self.weights, "numpy") as file:  # anew, so that read pages are let go
            return np.asarray(file.get_tensor(self.names[name]), np.float32)

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"node{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name

    def dense(self, source: str, name: str) -> str:
        matrix = self.weight(f"{name}.weight").T
        scale = np.abs(matrix).max(axis=0).clip(1e-12) / WEIGHT_RANGE
        packed = self.constant(np.rint(matrix / scale).astype(np.int8))
        bias = self.constant(self.weight(f"{name}.bias"))
        return self.node(
            "DynamicQuantizeMatMul", source, packed, self.constant(scale), "", bias, domain=RUNTIME
        )

    def normalise(self, source: str, residual: str, name: str) -> str:
        gain, bias = (self.constant(self.weight(f"{name}.{part}")) for part in ("weight", "bias"))
        total = self.node("Add", source, residual)
        epsilon = self.config["layer_norm_eps"]
        return self.node("LayerNormalization", total, gain, bias, epsilon=epsilon)

    def look_up(self, table: str, ids: str) -> str:
        halves = self.constant(self.weight(f"embeddings.{table}.weight").astype(np.float16))
        return self.node("Cast", self.node("Gather", halves, ids), to=TensorProto.FLOAT)

    def embeddings(self) -> str:
        words = self.look_up("word_embeddings", "input_ids")
        types = self.look_up("token_type_embeddings", "token_type_ids")
        places = self.look_up("position_embeddings", "position_ids")
        return self.normalise(self.node("Add", words, types), places, "embeddings.LayerNorm")

    def layer(self, source: str, context: str, name: str) -> str:
        inputs = {"query": source, "key": context, "value": context}
        parts = [self.dense(given, f"{name}.attention.self.{p}") for p, given in inputs.items()]
        heads = self.config["num_attention_heads"]
        attended = self.node("MultiHeadAttention", *parts, num_heads=heads, domain=RUNTIME)
        mixed = self.dense(attended, f"{name}.attention.output.dense")
        mixed = self.normalise(mixed, source, f"{name}.attention.output.LayerNorm")
        wide = self.node("Gelu", self.dense(mixed, f"{name}.intermediate.dense"), domain=RUNTIME)
        narrow = self.dense(wide, f"{name}.output.dense")
        return self.normalise(narrow, mixed, f"{name}.output.LayerNorm")

    def first(self, tokens: str) -> str:
        return self.node("Gather", tokens, self.constant(np.array([0])), axis=1)

    def classifier(self, first: str) -> str:
        return self.dense(self.node("Tanh", self.dense(first, "pooler.dense")), "classifier")

    def model(self, output: str) -> onnx.ModelProto:
        inputs = [
            helper.make_tensor_value_info(name, TensorProto.INT64, [1, "tokens"])
            for name in ("input_ids", "token_type_ids", "position_ids")
        ]
        outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, [1, None, None])]
        graph = helper.make_graph(self.nodes, "bert", inputs, outputs, self.constants)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(RUNTIME, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=8)
