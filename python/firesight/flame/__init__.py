"""Flame pixels by their colour."""
