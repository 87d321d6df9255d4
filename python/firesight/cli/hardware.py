"""The options that say where a network runs."""

import argparse
from collections.abc import Sequence
from typing import Any


def add_arguments(
    parser: argparse.ArgumentParser, precisions: Sequence[str] = ("fp32", "fp16", "bf16", "int8")
) -> None:
    group = parser.add_argument_group("hardware")
    group.add_argument("--device", default="auto", help="auto (CUDA if present), cpu, cuda, cuda:N")
    group.add_argument("--precision", default="auto", choices=["auto", *precisions])
    group.add_argument("--threads", type=whole, default=0, metavar="N", help="default: all cores")


def settings(options: argparse.Namespace) -> dict[str, Any]:
    return {name: getattr(options, name) for name in ("device", "precision", "threads")}


def whole(text: str) -> int:
    """An integer that fits in C++; its range is checked there."""
    value = int(text)
    if abs(value) >= 2**31:
        raise ValueError(text)
    return value


def natural(text: str) -> int:
    if (value := whole(text)) < 0:
        raise ValueError(text)
    return value
