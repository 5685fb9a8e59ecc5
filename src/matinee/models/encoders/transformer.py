"""Loading a model that has no ONNX build, through PyTorch."""

from pathlib import Path
from typing import Any

from matinee.data.errors import MatineeError
from matinee.models.encoders import pretrained


def load(model: str, kind: str, **settings: Any) -> Any:
    """`kind` names one of transformers' Auto classes. A model's own code is never run."""
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        auto_class = getattr(transformers, kind)
        return auto_class.from_pretrained(pretrained.located(model), trust_remote_code=False, **settings)
    except Exception as error:  # the hub's client and transformers have many kinds
        reason = str(error).strip().partition("\n")[0]
        raise MatineeError(f"Cannot load the model {model}. Check the name and the connection. {reason}") from error


def network(model: str, kind: str) -> tuple[Any, str]:
    """The network, and what tells it from any other."""
    loaded = load(model, kind, use_safetensors=True, dtype="float32").requires_grad_(False)
    folder = Path(pretrained.located(model))
    if folder.is_dir():
        return loaded, pretrained.digest(*sorted(folder.glob("*.safetensors")))
    return loaded, f"{model} {getattr(loaded.config, '_commit_hash', '')}"
