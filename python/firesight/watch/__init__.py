"""Watching cameras."""
