"""Running a model on this machine with ONNX Runtime. A process loads each one once."""

import os
import sys
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, lru_cache, partial

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import CompiledTokenizer, Tokenizer

from quoth.errors import Unavailable
from quoth.recall.models import files
from quoth.system.settings import Config

Floats = NDArray[np.float32]

_MAX_THREADS = 6
_loading: dict[str, threading.Lock] = {}
_compiling = threading.Lock()


class Model:
    """Each run takes one text and one thread, so texts are spread over a pool."""

    def __init__(self, folder: str, manifest: dict[str, str]) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # it would keep a plan for each length of text
        options.enable_cpu_mem_arena = False  # it would keep what the longest text needed
        options.log_severity_level = 3
        self.session = onnxruntime.InferenceSession(
            manifest["graph"],
            options,
            providers=["CPUExecutionProvider"],
            disabled_optimizers=["SkipLayerNormFusion"],  # its kernel is six times slower
        )
        self.inputs = [given.name for given in self.session.get_inputs()]
        self.pooling = manifest["pooling"]
        with open(os.path.join(folder, files.TOKENIZER), encoding="utf-8") as file, _compiling:
            self.tokenizer = _tokenizer(file.read())
        # Every request is led by the same probe, and a prompt is embedded for recall and for hints.
        self._recent = lru_cache(4)(self._vector)

    def embed(self, texts: Sequence[str], *, idly: bool = False) -> Floats:
        """A vector for each text. `idly` keeps to one thread, at a low priority."""
        if len(texts) <= 2 and not idly:
            return np.array(list(map(self._recent, texts)))
        # The longest first, so that the threads finish together.
        distinct = sorted(set(texts[1:]), key=len, reverse=True)
        vectors = dict(zip(distinct, _pool(idly).map(self._vector, distinct), strict=True))
        return np.array([self._recent(texts[0]), *(vectors[text] for text in texts[1:])])

    def judge(self, query: str, passages: Sequence[str]) -> list[float]:
        """For a reranker: the logit that each passage answers the query."""
        outputs = _pool(False).map(self._run, [(query, passage) for passage in passages])
        return [float(output.ravel()[0]) for output in outputs]

    def _vector(self, text: str) -> Floats:
        output = self._run(text)
        if output.ndim == 1:  # the export pools by itself
            return output
        ends = {"first": output[:1], "last": output[-1:]}
        pooled: Floats = ends.get(self.pooling, output).mean(axis=0)
        return pooled

    def _run(self, text: str | tuple[str, str]) -> Floats:
        encoded = self.tokenizer.encode(text)
        offered = {
            "input_ids": encoded.ids,
            "token_type_ids": encoded.type_ids,
            "attention_mask": encoded.attention_mask,
            "position_ids": range(len(encoded)),
        }
        given = {name: np.array([offered[name]], np.int64) for name in self.inputs}
        output: Floats = self.session.run(None, given)[0][0]
        return output


def load_model(config: Config, model: str) -> Model:
    """Raises Unavailable if the model has not been prepared."""
    folder = files.prepared_folder(config, model)
    with _loading.setdefault(folder, threading.Lock()):
        return _loaded(folder, model)


def load_together(config: Config, models: Sequence[str]) -> None:
    """Side by side, since a first search waits for them all."""
    list(_pool(False).map(partial(load_model, config), models))


@cache
def _loaded(folder: str, model: str) -> Model:
    if not (manifest := files.manifest(folder)):
        raise Unavailable(f"The model {model} is not downloaded yet; `quoth index` waits for it.")
    try:
        return Model(folder, manifest)
    except Exception as error:  # ONNX Runtime's errors share no other base
        raise Unavailable(
            f"The model {model} does not load. Delete {folder} and run `quoth index`."
        ) from error


@lru_cache(1)
def _tokenizer(description: str) -> CompiledTokenizer:
    """The default models share one, which takes as long to load as a model does."""
    return Tokenizer.from_str(description).compile()


@cache
def _pool(idly: bool) -> ThreadPoolExecutor:
    if idly:
        return ThreadPoolExecutor(1, initializer=_step_back)
    cores = os.cpu_count() or 1
    if sys.platform == "linux":
        cores = len(os.sched_getaffinity(0))
    return ThreadPoolExecutor(min(cores, _MAX_THREADS))


def _step_back() -> None:
    if sys.platform == "linux":  # elsewhere this would slow the whole process, queries and all
        os.nice(15)


if hasattr(os, "register_at_fork"):  # a forked child has none of the pools' threads
    os.register_at_fork(after_in_child=_pool.cache_clear)
