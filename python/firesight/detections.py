"""Where pickles that 0.4.0 stored look for results."""

from firesight.detect._detections import Detections, DetectionsList, FrameResult, Scan

__all__ = ["Detections", "DetectionsList", "FrameResult", "Scan"]
