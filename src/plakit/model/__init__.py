"""A classifier with its encoding: the one way to predict, and the model file."""

from plakit.model.classifier import Model, load_model
from plakit.model.evaluation import Evaluation

__all__ = ["Evaluation", "Model", "load_model"]
