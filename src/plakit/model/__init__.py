"""A classifier with its encoding: the one way to predict, and the model file."""

from plakit.model.classifier import Model, count_wrong, load_model

__all__ = ["Model", "count_wrong", "load_model"]
