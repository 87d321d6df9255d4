"""A made-up fire on noisy ground."""

import numpy as np


def burning(seed=0, width=163, height=120):
    """A frame and its mask. A tenth of the flame's pixels are dark, as between real flames."""
    random = np.random.default_rng(seed)
    y, x = np.mgrid[:height, :width]
    mask = ((x - 50 - 9 * seed) / 22) ** 2 + ((y - 60) / 35) ** 2 < 1
    lit = mask & (random.random(mask.shape) > 0.1)
    colours = np.where(lit[..., None], [240, 150, 40], [60, 80, 50]) + random.normal(
        0, 14, (height, width, 3)
    )
    return colours.clip(0, 255).astype(np.uint8), mask


def iou(a, b):
    return (a & b).sum() / (a | b).sum()
