"""The flame paper's protocol, as a table and as its figures."""

import csv
import io
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from firesight import _core
from firesight._core import FlameScore, Svdd, UsageError
from firesight.base import _html
from firesight.base._progress import OnProgress
from firesight.base._tables import Records, Tabular, records
from firesight.flame._detector import flame_options
from firesight.hub import StrPath

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_CSV_VERSION = 1


@dataclass(frozen=True, eq=False, repr=False)
class FlameReport(_core.FlameReport, Tabular):
    """Each method's scores on every frame but the first."""

    def __repr__(self) -> str:
        lines = [f"{'':14}{'TP %':>7}{'FP %':>7}{'IoU':>7}{'area %':>8}{'ms':>8}"]
        lines[0] += f"  of 1/{self.fps:g} s" if self.fps else ""
        for name, (tp, fp, iou, area, seconds) in self.mean.items():
            line = f"{name:14}{100 * tp:7.1f}{100 * fp:7.2f}{iou:7.3f}{100 * area:8.2f}"
            share = f"{seconds * self.fps:11.2%}" if self.fps else ""
            lines.append(f"{line}{1e3 * seconds:8.2f}{share}")
        return "\n".join([*lines, f"{'truth':35}{100 * np.mean(self.true_area):8.2f}"])

    def _repr_html_(self) -> str:
        frames = range(1, len(self.true_area) + 1)
        lines = [(name, frames, [s.iou for s in scores]) for name, scores in self.frames.items()]
        rows = [
            (name, f"{100 * tp:.1f}", f"{100 * fp:.2f}", iou, f"{100 * area:.2f}", 1e3 * seconds)
            for name, (tp, fp, iou, area, seconds) in self.mean.items()
        ]
        means = _html.table(["", "TP %", "FP %", "IoU", "area %", "ms"], rows)
        return means + _html.chart("IoU", "frame", lines, _html.whole_ticks(len(frames)))

    def to_numpy(self) -> Records:
        """A row for each method and frame. Frames count from 0."""
        rows = (
            (name, frame, *score, area)
            for name, scores in self.frames.items()
            for frame, (score, area) in enumerate(zip(scores, self.true_area, strict=True), 1)
        )
        figures = dict.fromkeys((*FlameScore._fields, "true_area"), float)
        return records(rows, method=str, frame=int, **figures)

    def to_csv(self) -> str:
        """The rows of `to_numpy`."""
        text, table = io.StringIO(), self.to_numpy()
        rows = csv.writer(text, lineterminator="\n")
        rows.writerow([*(table.dtype.names or ()), "version"])
        for name, frame, *figures in table.tolist():
            values = ["" if math.isnan(value) else f"{value:.6g}" for value in figures]
            rows.writerow([name, frame, *values, _CSV_VERSION])
        return text.getvalue()

    def plot_curves(self) -> "Figure":
        """The paper's Figure 5, and IoU."""
        from firesight.base._plots import new_figure

        figure = new_figure(20, 4)
        axes = figure.subplots(1, 5)
        frames = np.arange(1, len(self.true_area) + 1)
        titles = ["TP rate", "FP rate", "IoU", "flame area", "seconds"]
        for column, (panel, title) in enumerate(zip(axes, titles, strict=True)):
            for name, scores in self.frames.items():
                panel.plot(frames, [score[column] for score in scores], label=name, linewidth=1)
            panel.set(title=title, xlabel="frame")
        axes[1].set_yscale("symlog", linthresh=1e-4)
        axes[3].plot(frames, self.true_area, "k:", label="truth")
        axes[4].set_yscale("log")
        if self.fps:
            axes[4].axhline(1 / self.fps, color="black", linestyle="--")
            axes[4].set_title(f"seconds (dashed: 1/{self.fps:g})")
        figure.legend(*axes[3].get_legend_handles_labels(), loc="outside lower center", ncols=7)
        return figure

    def plot_boundaries(
        self, taus: Sequence[float] = (0.7, 0.3, 0.1), gamma: float = 20
    ) -> "Figure":
        """The paper's Figure 3: one-class boundaries around the flame pixels' red and green."""
        from firesight.base._plots import new_figure

        figure = new_figure(4 * len(taus), 4)
        points = self.flame_pixels[:: len(self.flame_pixels) // 500 + 1, :2]
        levels = np.arange(-32, 288, 2)
        grid = np.stack(np.meshgrid(levels, levels), -1)
        for panel, tau in zip(figure.subplots(1, len(taus), squeeze=False)[0], taus, strict=True):
            svdd = Svdd.fit(points / 255, tau, gamma)
            values = svdd.decision(grid.reshape(-1, 2) / 255).reshape(grid.shape[:2])
            panel.scatter(*points.T, s=4, color="orange")
            panel.scatter(*(255 * svdd.support_vectors.T), s=16, facecolors="none", color="grey")
            panel.contour(levels, levels, values, [0], colors="red")
            title = f"τ = {tau:g}: {len(svdd.alpha)} support vectors"
            panel.set(title=title, xlabel="red", ylabel="green")
        return figure


def evaluate_flame(
    frames: StrPath,
    masks: StrPath,
    *,
    fps: float | None = None,
    progress: OnProgress = None,
    **settings: object,
) -> FlameReport:
    """Fit on the first frame of a video or folder, and test on the rest, beside the baselines.

    `masks` is a folder with a picture for each frame. `fps` defaults to the video's own.
    `settings` are those of `FlameDetector.fit`.
    """
    from firesight import _pipeline

    if fps is not None and not fps > 0:
        raise UsageError(f"fps must be above 0, not {fps}")
    report = _pipeline.evaluate_flame(frames, masks, flame_options(settings), progress)
    return FlameReport(**vars(replace(report, fps=fps or report.fps)))
