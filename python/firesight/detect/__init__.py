"""Detectors and what they find."""
