"""Turning a BERT model's safetensors weights into an int8 ONNX graph, with no PyTorch.

The graph takes one text at a time. Activations are quantised per run, so in a batch a text's
vector would depend on its neighbours; alone it does not, and nothing is padded.
"""

from pathlib import Path
from typing import TypedDict

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from quoth.recall.models.onnx_file import FLOAT, RUNTIME, Graph

# Seven bits, since processors without VNNI overflow on products of full bytes.
WEIGHT_RANGE = 63
_INPUTS = ("input_ids", "token_type_ids", "position_ids")


class ModelConfig(TypedDict, total=False):
    """The part of a model's `config.json` that converting it needs."""

    model_type: str
    hidden_act: str
    num_hidden_layers: int
    num_attention_heads: int
    layer_norm_eps: float


def is_bert(config: ModelConfig) -> bool:
    return config.get("model_type") == "bert" and config.get("hidden_act") == "gelu"


def convert(weights: Path, config: ModelConfig, target: Path) -> None:
    """Write a model's graph, whose output is token vectors or a classifier's logits."""
    graph = _Bert(weights, config)
    output, layers = graph.embeddings(), config["num_hidden_layers"]
    classifies = "classifier.weight" in graph.names
    for layer in range(layers):
        # A classifier reads the first token only, so the last layer need compute no other.
        wanted = graph.first(output) if classifies and layer == layers - 1 else output
        output = graph.layer(wanted, output, f"encoder.layer.{layer}")
    if classifies:
        output = graph.classifier(output)
    graph.save(target, _INPUTS, output)


class _Bert(Graph):
    def __init__(self, weights: Path, config: ModelConfig) -> None:
        super().__init__()
        self.weights = weights
        with safe_open(weights, "numpy") as file:
            self.names = {name.removeprefix("bert."): name for name in file.keys()}  # noqa: SIM118
        self.config = config

    def weight(self, name: str) -> NDArray[np.float32]:
        with safe_open(self.weights, "numpy") as file:  # anew, so that read pages are let go
            return np.asarray(file.get_tensor(self.names[name]), np.float32)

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
        epsilon = float(self.config["layer_norm_eps"])
        return self.node("LayerNormalization", total, gain, bias, epsilon=epsilon)

    def look_up(self, table: str, ids: str) -> str:
        halves = self.constant(self.weight(f"embeddings.{table}.weight").astype(np.float16))
        return self.node("Cast", self.node("Gather", halves, ids), to=FLOAT)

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
        return self.node("Gather", tokens, self.constant(np.array([0], np.int64)), axis=1)

    def classifier(self, first: str) -> str:
        return self.dense(self.node("Tanh", self.dense(first, "pooler.dense")), "classifier")
