"""The parameters that several pictures share, for their docstrings."""

from plakit.support.docstrings import with_shared

picture = with_shared(
    {
        "model": "a fitted estimator or a `Model` that was trained with `trace=True`.",
        "X": "the rows. It can also be a `Dataset`, a data frame or a path that has the labels "
        "too.",
        "y": "the label of each row, if X does not have them.",
        "ax": "the Matplotlib axes to draw on. By default it opens a new figure.",
        "lines": 'more lines to draw. Each is "least-squares", "widest", weights (w0, w1, w2) or a '
        "linear model. Give one line, a list of lines, or a dict from names to lines.",
        "label": "the class to show, if each class was learnt against the rest.",
        "look": "`path` is a file to write the picture to. `xlim` and `ylim` are the ranges of the "
        "axes, as (low, high). `size` is (width, height) in inches, `dpi` is the pixels per inch, "
        "and `title` replaces the title.",
    }
)
