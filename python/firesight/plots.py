"""Figures that show themselves in a notebook and need no display elsewhere."""

import io

from firesight._core import Error

try:
    from matplotlib.figure import Figure
except ImportError as error:
    raise Error("plots need matplotlib: pip install 'firesight[plots]'") from error


class _Figure(Figure):
    def _repr_png_(self) -> bytes:
        png = io.BytesIO()
        self.savefig(png, format="png")
        return png.getvalue()


def new_figure(width: float, height: float) -> Figure:
    """Sizes are in inches."""
    return _Figure((width, height), layout="constrained")
