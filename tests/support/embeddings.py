"""Stand-ins at the models' boundary: an embeddings endpoint, a tiny BERT, and a hub for it."""

import hashlib
import json
import re
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
from safetensors.numpy import save_file

SYNONYMS = {"currency": "eur", "automobile": "car", "physician": "doctor"}


@contextmanager
def loopback(handler):
    handler.log_message = lambda *_: None
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def reply(handler, status, body, **headers):
    handler.send_response(status)
    for name, value in {"content-length": len(body), **headers}.items():
        handler.send_header(name.replace("_", "-"), str(value))
    handler.end_headers()
    if handler.command != "HEAD":
        handler.wfile.write(body)


class Endpoint:
    """Each word has a random vector, which its synonyms share. Replies come in reverse order."""

    def __init__(self):
        self.dimensions, self.weights, self.batch_limit = 256, "first", 1000
        self.script = []  # for the next requests: a status, `slow`, `short`, or None for no fault
        self.requests = []

    def vector(self, text):
        total = np.zeros(self.dimensions)
        for word in re.findall(r"\w{3,}", text.lower()):
            seed = hashlib.sha256(f"{self.weights} {SYNONYMS.get(word, word)}".encode()).digest()
            total += np.random.default_rng(list(seed)).normal(size=self.dimensions)
        return total.tolist()

    def answer(self, handler):
        body = json.loads(handler.rfile.read(int(handler.headers["content-length"])))
        self.requests.append({**body, "key": handler.headers["authorization"]})
        fault = self.script.pop(0) if self.script else None
        if fault == "slow":
            return time.sleep(0.5)
        if isinstance(fault, int) or len(body["input"]) > self.batch_limit:
            said = f"refused for {handler.headers['authorization']}".encode()
            return reply(handler, fault or 413, said, retry_after=0)
        data = [{"index": n, "embedding": self.vector(t)} for n, t in enumerate(body["input"])]
        return reply(handler, 200, json.dumps({"data": data[::-1][fault == "short" :]}).encode())

    def texts(self):
        return [text for request in self.requests for text in request["input"]]


@contextmanager
def serving_embeddings():
    endpoint = Endpoint()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            endpoint.answer(self)

    with loopback(Handler) as endpoint.url:
        yield endpoint


def tiny_bert(folder, seed=0, width=32):
    """A one-layer model with random weights, which reads letter by letter. Returns its weights."""
    letters = "abcdefghijklmnopqrstuvwxyz"
    tokens = ["[UNK]", *letters, *(f"##{letter}" for letter in letters)]
    shapes = {
        f"embeddings.{name}_embeddings.weight": (rows, width)
        for name, rows in (("word", len(tokens)), ("position", 512), ("token_type", 2))
    }
    layer = "encoder.layer.0"
    for name in ("self.query", "self.key", "self.value", "output.dense"):
        shapes[f"{layer}.attention.{name}.weight"] = (width, width)
    for name in (f"{layer}.intermediate.dense", f"{layer}.output.dense"):
        shapes[f"{name}.weight"] = (width, width)
    shapes |= {name[:-6] + "bias": (width,) for name in shapes if name.startswith(layer)}
    for name in ("embeddings", f"{layer}.attention.output", f"{layer}.output"):
        shapes |= {f"{name}.LayerNorm.{part}": (width,) for part in ("weight", "bias")}
    chance = np.random.default_rng(seed)
    weights = {n: chance.normal(0, 0.4, shape).astype(np.float32) for n, shape in shapes.items()}
    config = {"model_type": "bert", "hidden_act": "gelu", "layer_norm_eps": 1e-12}
    config |= {"num_hidden_layers": 1, "num_attention_heads": 1}
    model = {"type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##"}
    model |= {"max_input_chars_per_word": 100, "vocab": {t: n for n, t in enumerate(tokens)}}
    tokenizer = {"version": "1.0", "added_tokens": [], "model": model}
    tokenizer |= {"normalizer": {"type": "Lowercase"}, "pre_tokenizer": {"type": "Whitespace"}}
    folder.mkdir(parents=True, exist_ok=True)
    save_file(weights, folder / "model.safetensors")
    (folder / "config.json").write_text(json.dumps(config), encoding="utf-8")
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer), encoding="utf-8")
    return weights


@contextmanager
def serving_hub(folder, faults=None, headers_seen=None, only_main=None):
    """Serves one folder as every model. Yields its address and the paths that were fetched.

    `faults` gives some files' names a status to answer with, or `half` for a download cut short.
    With `only_main`, a commit, it is a mirror that has the main branch alone.
    """
    fetched = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if headers_seen is not None:
                headers_seen.append({name.lower(): value for name, value in self.headers.items()})
            if only_main and "/resolve/main/" not in self.path:
                return reply(self, 404, b"", x_error_code="RevisionNotFound")
            file = folder / self.path.partition("/resolve/")[2].partition("/")[2]
            fault = (faults or {}).get(file.relative_to(folder).as_posix())
            if isinstance(fault, int):
                return reply(self, fault, b"")
            if not file.is_file():
                return reply(self, 404, b"", x_error_code="EntryNotFound")
            body = file.read_bytes()
            fetched.extend([self.path] * (self.command == "GET"))
            etag = hashlib.sha256(body).hexdigest()
            commit = only_main or "a" * 40
            headers = {"etag": etag, "x_repo_commit": commit, "x_linked_size": len(body)}
            return reply(self, 200, body[: len(body) // 2] if fault else body, **headers)

        do_HEAD = do_GET

    with loopback(Handler) as url:
        yield url, fetched
