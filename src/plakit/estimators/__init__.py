"""scikit-learn adapters. No algorithm lives here."""

from plakit.estimators.perceptrons import (
    AutoPerceptron,
    AveragedPerceptron,
    FewestErrorsPerceptron,
    KernelPerceptron,
    Perceptron,
    PocketPerceptron,
)
from plakit.estimators.relatives import Adaline, PassiveAggressive, Winnow

__all__ = [
    "Adaline",
    "AutoPerceptron",
    "AveragedPerceptron",
    "FewestErrorsPerceptron",
    "KernelPerceptron",
    "PassiveAggressive",
    "Perceptron",
    "PocketPerceptron",
    "Winnow",
]
