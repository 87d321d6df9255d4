"""Joins the processes that `torchrun` launched, so that they train one model."""

import contextlib
import datetime
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from firesight._core import Error, UsageError


@dataclass(frozen=True)
class Team:
    device: str
    rank: int = 0
    size: int = 1
    sum: Callable[[object], None] | None = None  #: Sums a DLPack capsule's values in place.


def launched() -> bool:
    return "RANK" in os.environ and int(os.environ.get("WORLD_SIZE", 1)) > 1


def leads() -> bool:
    """Whether this process is the one that reports."""
    return not launched() or int(os.environ["RANK"]) == 0


@contextlib.contextmanager
def join(device: str) -> Iterator[Team]:
    """Uses the caller's process group if there is one. Each process takes a GPU of its own."""
    from firesight.nn import _libtorch

    if not launched():
        yield Team(_libtorch._choose_device(device))
        return

    import torch
    import torch.distributed as dist
    from torch.utils.dlpack import from_dlpack

    if device in ("auto", "cuda") and torch.cuda.is_available():
        try:
            device = _libtorch._choose_device(f"cuda:{os.environ.get('LOCAL_RANK', 0)}")
        except Error as error:
            if device == "cuda" or isinstance(error, UsageError):
                raise
            _libtorch._warn_of([str(error)])
            device = "cpu"
    if on_gpu := device.startswith("cuda:"):
        torch.cuda.set_device(device)
    if ours := not dist.is_initialized():
        # The others wait while rank 0 checks the images or validates.
        wait = datetime.timedelta(hours=12)
        dist.init_process_group("cpu:gloo,cuda:nccl" if on_gpu else "gloo", timeout=wait)

    def add_up(capsule: object) -> None:
        values = from_dlpack(capsule)
        there = values.to(device) if dist.get_backend() == "nccl" else values
        dist.all_reduce(there)
        values.copy_(there)

    try:
        yield Team(device, dist.get_rank(), dist.get_world_size(), add_up)
        add_up(torch.zeros(1))  # nobody goes on before rank 0 has written the model
    finally:
        if ours:
            dist.destroy_process_group()
