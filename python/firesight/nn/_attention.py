"""Where DETR looks, as arrays and as the pictures of Nemo's Figures 1 and 17."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from firesight._core import UsageError, is_placeholder
from firesight.base import _html
from firesight.base._tables import Records, Tabular, records_html
from firesight.detect._detections import Detections
from firesight.hub import StrPath
from firesight.media._images import Picture, Pixels, read_image
from firesight.nn._models import load_model

if TYPE_CHECKING:
    import supervision
    from matplotlib.figure import Figure

    from firesight._nn import Model

_MOST_PANELS = 8
_YELLOW = np.array([255, 230, 0], np.uint8)


@dataclass(frozen=True, eq=False, repr=False)
class Attention(Tabular):
    """The last layers' attention, averaged over the heads. A map spans the image and sums to 1."""

    image: Pixels
    detections: Detections
    decoder: NDArray[np.float32]  #: Detections x rows x columns.
    points: list[tuple[float, float]]
    encoder: NDArray[np.float32]  #: Points x rows x columns.

    def __repr__(self) -> str:
        return f"Attention({self.detections}; {len(self.points)} points)"

    def _repr_html_(self) -> str:
        """The best boxes, each with its map in yellow on the picture."""
        if not self.detections:
            return self.detections._repr_html_()
        height, width = self.image.shape[:2]
        parts = []
        rows = self.detections._rows()[: _html.GALLERY]
        for (box, score, label), values in zip(rows, self.decoder, strict=False):
            cells = np.ix_(
                np.arange(height) * values.shape[0] // height,
                np.arange(width) * values.shape[1] // width,
            )
            heat = np.sqrt(values / values.max())[cells][..., None]
            lit = (0.6 * (1 - heat) * self.image + heat * _YELLOW).astype(np.uint8)
            caption = f"What {self.detections.class_names[label]} {score:.2f} attends to"
            parts += [_html.picture(lit, [_html.Outline(box, "red")], caption)]
        return "".join(parts) + records_html(self.to_numpy(), _html.GALLERY)

    def to_numpy(self) -> Records:
        """A row for each box, in the order of `decoder`."""
        return self.detections.to_numpy()

    def to_supervision(self) -> "supervision.Detections":
        return self.detections.to_supervision()

    def plot_decoder(self) -> "Figure":
        """For each of the best eight boxes: what its query attends to, above the box."""
        if not self.detections:
            raise UsageError("no box was found; lower the threshold to see weaker ones")
        rows = self.detections._rows()[:_MOST_PANELS]
        figure, axes = self._panels(2, len(rows))
        for i, ((x1, y1, x2, y2), score, label) in enumerate(rows):
            title = f"{self.detections.class_names[label]} {score:.2f}"
            self._show(axes[0, i], self.decoder[i], title)
            self._show(axes[1, i], self.image, "")
            axes[1, i].plot([x1, x2, x2, x1, x1], [y1, y1, y2, y2, y1], color="red")
        return figure

    def plot_encoder(self) -> "Figure":
        """The picture with its points, and beside it what each point attends to."""
        if not self.points:
            raise UsageError("give `points` to see the encoder's attention")
        columns = min(len(self.points) + 1, 3)
        figure, axes = self._panels(len(self.points) // columns + 1, columns)
        self._show(axes.flat[0], self.image, "")
        for i, (x, y) in enumerate(self.points):
            self._show(axes.flat[i + 1], self.encoder[i], f"self-attention at ({x:g}, {y:g})")
            for panel in (axes.flat[0], axes.flat[i + 1]):
                panel.plot(x, y, "o", color="red")
        return figure

    def _panels(self, rows: int, columns: int) -> tuple["Figure", Any]:
        from firesight.base._plots import new_figure

        height = float(np.clip(4 * self.image.shape[0] / self.image.shape[1], 1, 8))
        figure = new_figure(4 * columns, (height + 0.3) * rows)
        axes = figure.subplots(rows, columns, squeeze=False)
        for panel in axes.flat:
            panel.set_axis_off()
        return figure, axes

    def _show(self, panel: Any, values: NDArray[Any], title: str) -> None:
        height, width = self.image.shape[:2]
        panel.imshow(values, extent=(0, width, height, 0), cmap="cividis")
        panel.set_title(title, parse_math=False)


def attend(
    model: "StrPath | Model",
    picture: Picture,
    *,
    points: Sequence[tuple[float, float]] = (),
    threshold: float | None = None,
) -> Attention:
    """A DETR's attention for each box that it finds, and for `points`, as (x, y) in pixels."""
    model, image = load_model(model), read_image(picture)
    found, decoder, encoder = model._attention(image, list(points), threshold)
    names = [name for name in model.class_names if not is_placeholder(name)]
    boxes = Detections(**vars(found), class_names=names)._seen_in(image)
    return Attention(image, boxes, decoder, list(points), encoder)
