"""scikit-learn adapters. No algorithm lives here."""

from plakit.estimators.kernel import KernelPerceptron
from plakit.estimators.linear import (
    AutoPerceptron,
    AveragedPerceptron,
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
