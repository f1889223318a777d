"""How classes are told apart: by colour, and by shape for those who cannot see the colours."""

import numpy as np

# From Okabe and Ito's colour-blind-safe set. report/page.css has them in the same order.
COLOURS = ["#D55E00", "#0072B2", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#7A7A7A"]
NO_LABEL = "no known label"
_GREY = "#8A909C"  # of a row with no label, and of "the rest"; it shows on white and on black


def _regular(corners: int, turn: float, radius: float, inner: float | None = None) -> np.ndarray:
    radii = np.tile([radius] if inner is None else [radius, inner], corners)
    angles = np.radians(turn) + np.linspace(0, 2 * np.pi, len(radii), endpoint=False)
    return np.column_stack([radii * np.sin(angles), radii * np.cos(angles)])


def _cross(turn: float) -> np.ndarray:
    arm = np.array([0.36 + 0.36j, 0.36 + 1.25j, -0.36 + 1.25j])
    corners = np.concatenate([arm * 1j**k for k in range(4)]) * np.exp(1j * np.radians(turn))
    return np.column_stack([corners.real, corners.imag])


# Outlines of about equal weight. Eight shapes and seven colours pair up in 56 ways.
SHAPES = [
    _cross(45),
    _regular(24, 0, 1.0),
    _regular(3, 0, 1.35),
    _regular(4, 45, 1.22),
    _regular(3, 180, 1.35),
    _cross(0),
    _regular(5, 0, 1.45, 0.65),
    _regular(4, 0, 1.25),
]


def colour_of(code: int) -> str:
    return _GREY if code < 0 else COLOURS[code % len(COLOURS)]


def shape_of(code: int) -> np.ndarray:
    return SHAPES[1] * 0.55 if code < 0 else SHAPES[code % len(SHAPES)]


def marker_radius(points: int) -> float:
    """In typographic points or CSS pixels: smaller when there are many points."""
    return float(np.clip(11 / points**0.22, 2.0, 5.5))
