"""scikit-learn adapters. No algorithm lives here."""

from plakit.estimators.perceptrons import (
    AutoPerceptron,
    AveragedPerceptron,
    FewestErrorsPerceptron,
    KernelPerceptron,
    Perceptron,
    PocketPerceptron,
)

__all__ = [
    "AutoPerceptron",
    "AveragedPerceptron",
    "FewestErrorsPerceptron",
    "KernelPerceptron",
    "Perceptron",
    "PocketPerceptron",
]
