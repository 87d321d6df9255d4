"""Where pickles that 0.4.0 stored look for detectors."""

from firesight.detect._detector import Detector
from firesight.detect._loading import _Network

__all__ = ["Detector", "_Network"]
