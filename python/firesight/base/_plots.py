"""Figures that show themselves in a notebook and need no display elsewhere."""

import io

from firesight._core import Error

try:
    from matplotlib.figure import Figure
except ImportError as error:
    raise Error("plots need matplotlib: pip install 'firesight[plots]'") from error


def to_png(figure: Figure) -> bytes:
    png = io.BytesIO()
    figure.savefig(png, format="png")
    return png.getvalue()


class _Figure(Figure):
    _repr_png_ = to_png


def new_window() -> Figure:
    """A figure of pyplot's, which takes mouse events where its backend has them."""
    from matplotlib import pyplot

    return pyplot.figure(layout="constrained")


def new_figure(width: float, height: float) -> Figure:
    """Sizes are in inches."""
    return _Figure((width, height), layout="constrained")
