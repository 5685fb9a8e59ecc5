"""A sentence model on ONNX Runtime."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from matinee.data.arrays import Array
from matinee.data.errors import MatineeError
from matinee.models.encoders import pretrained

DEFAULT = "Xenova/all-MiniLM-L6-v2"
SAME_AS_DEFAULT = ("all-MiniLM-L6-v2", "sentence-transformers/all-MiniLM-L6-v2")
WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
MAX_TOKENS = 256
TEXTS_PER_TASK = 4


def _file(model: str, revision: str | None, names: tuple[str, ...]) -> Path:
    """The first of these files that the model has. The hub is asked only if none is on this machine."""
    for name in names:
        path = Path(model, name)
        if path.is_file():
            return path
    on_hub = names[:2]  # a hub's model keeps its weights under onnx/
    if not Path(model).is_absolute():
        from huggingface_hub import hf_hub_download

        for local in (True, False):
            for name in on_hub:
                try:
                    return Path(hf_hub_download(model, name, revision=revision, local_files_only=local))
                except Exception:  # the hub's client has many kinds, and the advice is the same
                    continue
    raise MatineeError(
        f"Cannot get {on_hub[-1]} of the model {model}. Check the name and the connection. It must be a folder or "
        f"a Hugging Face model with tokenizer.json and an ONNX build, such as {DEFAULT}."
    )


class Sentences:
    def __init__(self, model: str = DEFAULT, revision: str | None = None) -> None:
        pretrained.require("meaning", "Meaning")
        import onnxruntime
        from tokenizers import Tokenizer

        model = pretrained.located(model)
        if model in SAME_AS_DEFAULT:
            model = DEFAULT
        vocabulary = _file(model, revision, ("tokenizer.json",))
        revision = None if Path(model).is_absolute() else vocabulary.parent.name
        weights = _file(model, revision, WEIGHTS)
        self.record = {"model": model, "revision": revision, "digest": pretrained.digest(vocabulary, weights)}
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # a text to each core is quicker than all cores on each text
        truncation = {"max_length": MAX_TOKENS, "strategy": "LongestFirst", "stride": 0, "direction": "Right"}
        try:
            settings = json.loads(vocabulary.read_bytes()) | {"padding": None, "truncation": truncation}
            tokenizer: Any = Tokenizer.from_str(json.dumps(settings))
            self.tokenizer = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer  # new in version 1
            self.session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
            self.inputs = [each.name for each in self.session.get_inputs()]
            self.size = len(self.encode("a film"))
        except Exception as error:  # neither library has a narrower kind
            raise MatineeError(f"Cannot run {model} as a sentence model: {error}") from error

    def encode(self, text: str) -> Array:
        """The mean of its tokens' vectors, at length one.

        Texts go one at a time: nothing is spent on padding, and 8-bit arithmetic cannot make one depend on another.
        """
        ids = np.array([self.tokenizer.encode(text.encode(errors="replace").decode()).ids], np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        tokens = self.session.run(None, {name: given[name] for name in self.inputs})[0]
        total: Array = tokens.reshape(-1, tokens.shape[-1]).sum(0, dtype=np.float32)
        total /= np.linalg.norm(total)
        return total

    def encode_all(self, texts: list[str]) -> list[Array]:
        from matinee.kernels.threads import in_parallel

        tasks = (texts[first : first + TEXTS_PER_TASK] for first in range(0, len(texts), TEXTS_PER_TASK))
        encoded = in_parallel(lambda task: list(map(self.encode, task)), tasks)
        return [vector for vectors in encoded for vector in vectors]
