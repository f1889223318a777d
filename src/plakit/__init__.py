"""The Perceptron Learning Algorithm: exact, fast, and with a proof either way."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.2.0"

# Each name is imported when first used, so that `pla --help` loads nothing heavy.
_ROOMS = {
    "core.trace": "Trace",
    "data": "Dataset read_dataset",
    "data.example": "load_example",
    "estimators": "Adaline AutoPerceptron AveragedPerceptron FewestErrorsPerceptron "
    "KernelPerceptron PassiveAggressive Perceptron PocketPerceptron Winnow",
    "export.csv_files": "write_trace",
    "learn.blame": "Blame",
    "model": "Evaluation Model load_model",
    "support.errors": "InputError ReadingWarning",
    "visual": "Animation animate plot_boundary plot_cost plot_data plot_errors plot_experiment "
    "plot_passes plot_proof plot_steps plot_update save_animation",
    "visual.play": "play",
    "visual.report": "write_check_report write_training_report",
    "visual.web.page": "Page",
    "workflows.checking": "check_separability",
    "workflows.named_coefficients": "Coefficients",
    "workflows.fewest_columns": "FewestColumns",
    "workflows.experiments": "Experiment run_experiment",
    "workflows.folds": "CrossValidation cross_validate",
    "workflows.predicting": "Predictions predict",
    "workflows.step_tables": "StepTable steps",
    "workflows.suspects": "Suspects find_suspects",
    "workflows.training": "train",
    "workflows.verdict": "Verdict",
    "workflows.verifying": "Verification verify",
}
_HOMES = {name: room for room, names in _ROOMS.items() for name in names.split()}

if TYPE_CHECKING:
    from plakit.core.trace import Trace as Trace
    from plakit.data import Dataset as Dataset
    from plakit.data import read_dataset as read_dataset
    from plakit.data.example import load_example as load_example
    from plakit.estimators import *  # noqa: F403
    from plakit.export.csv_files import write_trace as write_trace
    from plakit.learn.blame import Blame as Blame
    from plakit.model import *  # noqa: F403
    from plakit.support.errors import InputError as InputError
    from plakit.support.errors import ReadingWarning as ReadingWarning
    from plakit.visual import *  # noqa: F403
    from plakit.visual.play import play as play
    from plakit.visual.report import *  # noqa: F403
    from plakit.visual.web.page import Page as Page
    from plakit.workflows.checking import check_separability as check_separability
    from plakit.workflows.experiments import Experiment as Experiment
    from plakit.workflows.experiments import run_experiment as run_experiment
    from plakit.workflows.fewest_columns import FewestColumns as FewestColumns
    from plakit.workflows.folds import CrossValidation as CrossValidation
    from plakit.workflows.folds import cross_validate as cross_validate
    from plakit.workflows.named_coefficients import Coefficients as Coefficients
    from plakit.workflows.predicting import Predictions as Predictions
    from plakit.workflows.predicting import predict as predict
    from plakit.workflows.step_tables import StepTable as StepTable
    from plakit.workflows.step_tables import steps as steps
    from plakit.workflows.suspects import Suspects as Suspects
    from plakit.workflows.suspects import find_suspects as find_suspects
    from plakit.workflows.training import train as train
    from plakit.workflows.verdict import Verdict as Verdict
    from plakit.workflows.verifying import Verification as Verification
    from plakit.workflows.verifying import verify as verify
else:
    __all__ = list(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'plakit' has no attribute {name!r}")
        return getattr(import_module(f"plakit.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *_HOMES})
