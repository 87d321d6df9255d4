"""Flame pixels by their colour. Pickles that 0.4.0 stored look for these names here."""

from firesight.flame._detector import Flames, _unpickle

__all__ = ["Flames", "_unpickle"]
