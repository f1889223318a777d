"""scikit-learn adapters. No algorithm lives here."""

from plakit.estimators.perceptrons import (
    AutoPerceptron,
    AveragedPerceptron,
    KernelPerceptron,
    Perceptron,
    PocketPerceptron,
)

__all__ = [
    "AutoPerceptron",
    "AveragedPerceptron",
    "KernelPerceptron",
    "Perceptron",
    "PocketPerceptron",
]
