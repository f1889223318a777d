"""The Perceptron Learning Algorithm, whole: exact, fast, and with a proof either way."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Each name is imported when first used, so that `pla --help` loads nothing heavy.
_HOMES = {
    "AutoPerceptron": "estimators",
    "AveragedPerceptron": "estimators",
    "KernelPerceptron": "estimators",
    "Perceptron": "estimators",
    "PocketPerceptron": "estimators",
    "Blame": "learn.blame",
    "Verdict": "workflows.verdict",
    "Verification": "workflows.verifying",
    "verify": "workflows.verifying",
    "InputError": "support.errors",
    "check_separability": "workflows.checking",
    "load_model": "model",
    "read_dataset": "data",
    "run_experiment": "workflows.experiments",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'plakit' has no attribute {name!r}")
    return getattr(import_module(f"plakit.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})
