"""The watcher's logic over stored sequences."""
